def names_table(wildcards):
    names = settings.clustering.names
    if not names:
        return []
    if Path(names).resolve().is_relative_to(Path(CLUSTERS).resolve()):
        stop(f"Setting `clustering.names`: a run would overwrite {names}. Copy it out of results/, and give the copy.")
    return users_file(names, "clustering.names")
