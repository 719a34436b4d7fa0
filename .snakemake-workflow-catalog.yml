usage:
  mandatory-flags:
    desc: Without a config file, the workflow runs on its built-in, simulated harbour.
    flags: --configfile your-config.yaml
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
