name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian for its Chromium and SLURM; privileged because the SLURM test makes its own network namespace.
    container:
      image: python:3.11-bookworm
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y chromium slurmctld slurmd slurm-client munge iproute2
      - run: pip install uv
      - run: make lint
      - run: make test
      # The real data may not be redistributed, so the tests that need it skip here.
      - run: make test-slow
