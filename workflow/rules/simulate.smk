# The built-in harbour.

SIMULATED = f"{RESULTS}/simulated"

if settings.simulated:

    rule simulate_harbour:
        """Simulate the built-in harbour's raw files and their truth."""
        output:
            ais=[f"{SIMULATED}/{name}" for name in settings.harbour.archive_files().values()],
            new=[f"{SIMULATED}/{name}" for name in settings.harbour.new_files().values()],
            layers=expand(
                f"{SIMULATED}/maps/{{layer}}.geojson", layer=["land", "ferry_routes", "restricted_areas", "berths"]
            ),
            depth=f"{SIMULATED}/maps/depth.tif",
            register=f"{SIMULATED}/register.csv",
            recordings=f"{SIMULATED}/recordings/recordings.csv",
            truth=expand(f"{SIMULATED}/truth/{{table}}.parquet", table=["voyages", "faults", "vessels", "recordings"]),
        log:
            f"{LOGS}/simulate_harbour.log",
        benchmark:
            f"{BENCHMARKS}/simulate_harbour.tsv"
        conda:
            ENV
        resources:
            mem_mb=memory(2000),
            runtime=30,
        params:
            code=code("simulate_harbour"),
            harbour=settings.harbour.plain(),
            folder=lambda wildcards, output: str(Path(output.register).parent),
        script:
            "../../scripts/simulate_harbour.py"
