# Snakemake looks for this in profiles/default beside the Snakefile, which is why `profiles` links here.

# Not `code`, which fires when a script is merely touched: each rule's `code` param covers real edits.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
scheduler: greedy
# The scheduler looks at the inputs of every ready job each time one ends, which grows with the square of the days.
scheduler-subsample: 50
# The workflow holds a lock of its own for each run's folder.
nolock: true
