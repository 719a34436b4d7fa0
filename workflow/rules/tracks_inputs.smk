# What a batch of tracks is made from.


def track_inputs(wildcards):
    """Where no track crosses midnight there is nothing to link, and one job goes from positions to tracks."""

    def of_batch(table):
        return listing(table).replace("{batch}", wildcards.batch)

    if not tracks_cross_midnight():
        return {"positions": of_batch("positions"), "noise": POSITION_NOISE}
    followed = {name: of_batch(f"work/followed/{name}") for name in ("fixes", "stops", "audit", "links")}
    return followed | {"noise": []}
