# The built-in, simulated harbour: what runs when no --configfile is given.
name: harbour
harbour: {}
