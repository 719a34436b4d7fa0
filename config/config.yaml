# The built-in, simulated harbour: what runs when no --configfile is given.
name: harbour
harbour: {}
# The paper's six encoders, on few enough segments for a short demo.
encoders: [gmae_rex, dae, eae, transformer, tcn, list]
training: {max_train_segments: 2000}
