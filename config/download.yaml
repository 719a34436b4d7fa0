# Three days of the Sound, from nothing but an area and dates:
#   snakemake --cores 4 --configfile config/download.yaml
# Each day of Danish AIS is 0.6 to 1 GB. See docs/downloads.md.
name: sound
area: [12.45, 55.90, 12.80, 56.12] # west, south, east, north
ais:
  - {download: dma, from: 2025-07-01, to: 2025-07-03} # or noaa, for United States waters
maps:
  land: {download: osm}
  ferry_routes: {download: osm}
  restricted_areas: {download: osm}
  berths: {download: osm}
  depth: {download: emodnet}
