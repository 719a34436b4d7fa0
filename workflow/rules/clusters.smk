# Behaviours: cluster each representation, measure and explain the clusters, and name those of one clustering.

CLUSTERS = f"{RESULTS}/clusters"
CLUSTER_WORK = f"{WORK}/clusters"
clustering = settings.clustering
SHAP_TABLES = [f"{CLUSTERS}/shap.parquet", f"{CLUSTERS}/importance.parquet"] if clustering.explained else []
CLUSTERS_TARGET = [f"{CLUSTERS}/behaviours.parquet", f"{CLUSTERS}/umap.parquet", *SHAP_TABLES]


include: "clusters_inputs.smk"


rule choose_pool:
    """Draw the segments that every method clusters."""
    input:
        segments=rules.build_segments.output.segments,
    output:
        f"{CLUSTERS}/pool.parquet",
    log:
        f"{LOGS}/choose_pool.log",
    benchmark:
        f"{BENCHMARKS}/choose_pool.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(600),
        runtime=5,
    params:
        code=code("choose_pool"),
        size=clustering.pool,
        seed=settings.seed,
    script:
        "../../scripts/choose_pool.py"


rule embed_expert:
    """Represent each segment by the means of its features."""
    input:
        segments=rules.build_segments.output.segments,
        store=rules.build_segments.output.store,
    output:
        f"{RESULTS}/embeddings/{{representation}}.parquet",
    log:
        f"{LOGS}/embed_expert/{{representation}}.log",
    benchmark:
        f"{BENCHMARKS}/embed_expert/{{representation}}.tsv"
    wildcard_constraints:
        representation="expert|expert_behaviour",
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        code=code("embed_expert"),
        feature_set=lambda wildcards: "full" if wildcards.representation == "expert" else "behaviour",
    script:
        "../../scripts/embed_expert.py"


rule embed_pca:
    """Represent each segment by its principal components."""
    input:
        segments=rules.build_segments.output.segments,
        store=rules.build_segments.output.store,
    output:
        f"{RESULTS}/embeddings/pca.parquet",
    log:
        f"{LOGS}/embed_pca.log",
    benchmark:
        f"{BENCHMARKS}/embed_pca.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2500),
        runtime=30,
    params:
        code=code("embed_pca"),
        components=clustering.pca_components,
        segments=clustering.pca_segments,
        seed=settings.seed,
    script:
        "../../scripts/embed_pca.py"


rule find_pool_neighbours:
    """Find the nearest neighbours within the pool, once for all methods."""
    input:
        embeddings=f"{RESULTS}/embeddings/{{representation}}.parquet",
        pool=rules.choose_pool.output[0],
    output:
        directory(f"{CLUSTER_WORK}/{{representation}}/space"),
    log:
        f"{LOGS}/find_pool_neighbours/{{representation}}.log",
    benchmark:
        f"{BENCHMARKS}/find_pool_neighbours/{{representation}}.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=15,
    params:
        code=code("find_pool_neighbours"),
    script:
        "../../scripts/find_pool_neighbours.py"


rule fit_clusters:
    """Tune, fit and measure each clustering method on one representation."""
    input:
        embeddings=f"{RESULTS}/embeddings/{{representation}}.parquet",
        pool=rules.choose_pool.output[0],
        space=rules.find_pool_neighbours.output[0],
    output:
        assignments=f"{CLUSTER_WORK}/{{representation}}/assignments.parquet",
        metrics=f"{CLUSTER_WORK}/{{representation}}/metrics.parquet",
        trials=f"{CLUSTER_WORK}/{{representation}}/trials.parquet",
        maps=directory(f"{CLUSTER_WORK}/{{representation}}/maps"),
    log:
        f"{LOGS}/fit_clusters/{{representation}}.log",
    benchmark:
        f"{BENCHMARKS}/fit_clusters/{{representation}}.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2500),
        runtime=90,
    params:
        code=code("fit_clusters"),
        methods=clustering.fitted,
        clustering=clustering.plain("min_segments", "tuning", "measures", "membership", *clustering.fitted),
        seed=settings.seed,
    script:
        "../../scripts/fit_clusters.py"


rule compare_clusters:
    """Compare the clusterings with each other, with ship groups and with the calendar."""
    input:
        assignments=expand(rules.fit_clusters.output.assignments, representation=clustering.clustered),
        metrics=expand(rules.fit_clusters.output.metrics, representation=clustering.clustered),
        trials=expand(rules.fit_clusters.output.trials, representation=clustering.clustered),
        pool=rules.choose_pool.output[0],
        segments=rules.build_segments.output.segments,
        truth=f"{RESULTS}/simulated/truth/voyages.parquet" if settings.simulated else [],
    output:
        assignments=f"{CLUSTERS}/assignments.parquet",
        metrics=f"{CLUSTERS}/metrics.parquet",
        trials=f"{CLUSTERS}/trials.parquet",
        agreement=f"{CLUSTERS}/agreement.parquet",
        confounds=f"{CLUSTERS}/confounds.parquet",
        ship_groups=f"{CLUSTERS}/ship_groups.parquet",
        recovery=f"{CLUSTERS}/recovery.parquet" if settings.simulated else [],
    log:
        f"{LOGS}/compare_clusters.log",
    benchmark:
        f"{BENCHMARKS}/compare_clusters.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=15,
    params:
        code=code("compare_clusters"),
        seed=settings.seed,
    script:
        "../../scripts/compare_clusters.py"


rule describe_clusters:
    """Give each cluster a profile, typical segments and a map of its risk."""
    input:
        assignments=rules.compare_clusters.output.assignments,
        pool=rules.choose_pool.output[0],
        segments=rules.build_segments.output.segments,
        store=rules.build_segments.output.store,
        extent=f"{WORK}/extent.json",
        winner=WINNER,
    output:
        profiles=f"{CLUSTERS}/profiles.parquet",
        typical=f"{CLUSTERS}/typical_segments.parquet",
        risk=f"{CLUSTERS}/risk_cells.parquet",
        facts=f"{CLUSTER_WORK}/facts.parquet",
    log:
        f"{LOGS}/describe_clusters.log",
    benchmark:
        f"{BENCHMARKS}/describe_clusters.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2500),
        runtime=15,
    params:
        code=code("describe_clusters"),
        clustering=clustering.plain("behaviours_by", "examples", "risk_cell_m", "wording"),
        candidates=clustering.candidates,
    script:
        "../../scripts/describe_clusters.py"


rule name_behaviours:
    """Attach the user's names to the clusters that are the behaviours."""
    input:
        names=names_table,
        maps=expand(rules.fit_clusters.output.maps, representation=clustering.candidates),
        winner=WINNER,
        assignments=rules.compare_clusters.output.assignments,
        profiles=rules.describe_clusters.output.profiles,
        typical=rules.describe_clusters.output.typical,
        segments=rules.build_segments.output.segments,
    output:
        map=directory(f"{CLUSTERS}/behaviours"),
        behaviours=f"{CLUSTERS}/behaviours.parquet",
        template=f"{CLUSTERS}/names_template.csv",
        messages=f"{CLUSTER_WORK}/name_messages.json",
    log:
        f"{LOGS}/name_behaviours.log",
    benchmark:
        f"{BENCHMARKS}/name_behaviours.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(1000),
        runtime=5,
    params:
        code=code("name_behaviours"),
        method=clustering.behaviours_by,
        candidates=clustering.candidates,
    script:
        "../../scripts/name_behaviours.py"


rule explain_clusters:
    """Find by Kernel SHAP which features put a segment in its cluster."""
    input:
        encoders=expand(f"{RESULTS}/encoders/representations/{{name}}", name=clustering.explained),
        maps=expand(rules.fit_clusters.output.maps, representation=clustering.explained),
        assignments=expand(rules.fit_clusters.output.assignments, representation=clustering.explained),
        pool=rules.choose_pool.output[0],
        store=rules.build_segments.output.store,
    output:
        shap=f"{CLUSTERS}/shap.parquet",
        importance=f"{CLUSTERS}/importance.parquet",
    log:
        f"{LOGS}/explain_clusters.log",
    benchmark:
        f"{BENCHMARKS}/explain_clusters.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2500),
        runtime=15 + clustering.shap.passes // 3000,
    params:
        code=code("explain_clusters"),
        shap=clustering.shap.plain(),
        methods=clustering.fitted,
        first_method=clustering.behaviours_by,
        seed=settings.seed,
    script:
        "../../scripts/explain_clusters.py"


rule project_pool:
    """Project each representation with UMAP, in one job since UMAP compiles for longer than it runs."""
    input:
        spaces=expand(rules.find_pool_neighbours.output, representation=clustering.clustered),
        pool=rules.choose_pool.output[0],
    output:
        f"{CLUSTERS}/umap.parquet",
    log:
        f"{LOGS}/project_pool.log",
    benchmark:
        f"{BENCHMARKS}/project_pool.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(2000),
        runtime=45,
    params:
        code=code("project_pool"),
        representations=clustering.clustered,
        neighbours=clustering.measures.graph_neighbours,
        min_segments=clustering.min_segments,
        umap=clustering.umap.plain(),
        seed=settings.seed,
    script:
        "../../scripts/project_pool.py"


rule report_behaviours:
    """Draw the report's section on behaviours."""
    input:
        **{
            name: f"{CLUSTERS}/{name}.parquet"
            for name in ("assignments", "metrics", "agreement", "confounds", "ship_groups", "profiles")
        },
        recovery=f"{CLUSTERS}/recovery.parquet" if settings.simulated else [],
        typical=rules.describe_clusters.output.typical,
        risk=rules.describe_clusters.output.risk,
        facts=rules.describe_clusters.output.facts,
        map=rules.name_behaviours.output.map,
        behaviours=rules.name_behaviours.output.behaviours,
        messages=rules.name_behaviours.output.messages,
        pool=rules.choose_pool.output[0],
        umap=rules.project_pool.output[0],
        shap=rules.explain_clusters.output.shap if clustering.explained else [],
        importance=rules.explain_clusters.output.importance if clustering.explained else [],
        segments=rules.build_segments.output.segments,
        vessels=f"{RESULTS}/vessels.parquet",
        store=rules.build_segments.output.store,
        shapes=f"{WORK}/shapes",
    output:
        section("behaviours"),
    log:
        f"{LOGS}/report_behaviours.log",
    benchmark:
        f"{BENCHMARKS}/report_behaviours.tsv"
    conda:
        ENV
    resources:
        mem_mb=memory(3000),
        runtime=20,
    params:
        code=code("report_behaviours"),
        clustering=clustering.plain("shap", "risk_cell_m"),
        simulated=settings.simulated,
    script:
        "../../scripts/report_behaviours.py"
