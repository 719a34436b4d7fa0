# The files that the map rules read.

VECTOR_SOURCES = settings.maps.vector_layers()


def map_file(source, layer):
    return users_file(source.file, f"maps.{layer}") if source.file else downloaded_map(layer)


def vector_files(wildcards):
    files = {layer: map_file(source, layer) for layer, source in VECTOR_SOURCES.items()}
    # A Shapefile keeps its coordinate system in a file of its own.
    beside = [Path(file).with_suffix(".prj") for file in files.values() if file.lower().endswith(".shp")]
    return {**files, "coordinate_systems": [str(path) for path in beside if path.exists()]}


def depth_files(wildcards):
    return [map_file(source, "depth") for source in settings.maps.depth]


def positions_for_map_check(wildcards):
    return daily("positions")(wildcards) if VECTOR_SOURCES or settings.maps.depth else []
