# Map layers: read once, checked against the traffic, and prepared for look-ups.

from wakescope.settings.maps import VECTOR_LAYERS


include: "maps_inputs.smk"


rule prepare_shapes:
    """Read the vector map layers, and cut them to the area."""
    input:
        unpack(vector_files),
    output:
        directory(f"{WORK}/shapes"),
    log:
        f"{LOGS}/prepare_shapes.log",
    benchmark:
        f"{BENCHMARKS}/prepare_shapes.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=20,
    params:
        code=code("prepare_shapes"),
        maps=settings.maps.plain(*VECTOR_LAYERS, "reach_km", "berth_radius_m"),
        area=settings.plain("area")["area"],
        margin_km=settings.downloads.margin_km,
    script:
        "../../scripts/prepare_shapes.py"


rule check_maps:
    """Check the map layers against the traffic."""
    input:
        shapes=f"{WORK}/shapes",
        depth=depth_files,
        positions=positions_for_map_check,
    output:
        f"{WORK}/map_check.json",
    log:
        f"{LOGS}/check_maps.log",
    benchmark:
        f"{BENCHMARKS}/check_maps.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=10,
    params:
        code=code("check_maps"),
        maps=settings.maps.plain(
            *VECTOR_LAYERS,
            "depth",
            "reach_km",
            "moving_kn",
            "max_on_land_share",
            "max_above_ground_share",
            "check_positions",
            "check_days",
        ),
    script:
        "../../scripts/check_maps.py"


rule prepare_grids:
    """Prepare the maps for look-ups of distance and depth."""
    input:
        shapes=f"{WORK}/shapes",
        depth=depth_files,
        extent=f"{WORK}/extent.json",
        tracks=daily("tracks") if settings.maps.depth else [],
    output:
        directory(f"{WORK}/grids"),
    log:
        f"{LOGS}/prepare_grids.log",
    benchmark:
        f"{BENCHMARKS}/prepare_grids.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(1500),
        runtime=20,
    params:
        code=code("prepare_grids"),
        maps=settings.maps.plain("depth", "depth_cell_m", "max_depth_cells"),
        has_area=settings.area is not None,
    script:
        "../../scripts/prepare_grids.py"
