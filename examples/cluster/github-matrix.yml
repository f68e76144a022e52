# Copy to .github/workflows/ of a game. Set the variables ASSETC_DEB (the URL of your assetc package) and
# ASSETC_REMOTE, and the secret ASSETC_REMOTE_TOKEN. The package needs the libraries of the system that
# it was made on, so `container` names that one.
name: Assets

on:
  push:

permissions:
  contents: read

env:
  ASSETC_DEB: ${{ vars.ASSETC_DEB }}
  ASSETC_REMOTE: ${{ vars.ASSETC_REMOTE }}

jobs:
  shard:
    runs-on: ubuntu-24.04
    container: debian:12
    continue-on-error: true # The last job does what a lost shard left undone.
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - run: apt-get update && apt-get install -y ca-certificates curl git git-lfs
      - run: curl -fsSL "$ASSETC_DEB" -o /tmp/assetc.deb && apt-get install -y /tmp/assetc.deb
      - uses: actions/checkout@v4
        with:
          lfs: true
      - run: assetc build -p mobile --shard ${{ strategy.job-index }}/${{ strategy.job-total }}
        env:
          ASSETC_REMOTE_TOKEN: ${{ secrets.ASSETC_REMOTE_TOKEN }}

  assemble:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y ca-certificates curl git git-lfs
      - run: curl -fsSL "$ASSETC_DEB" -o /tmp/assetc.deb && apt-get install -y /tmp/assetc.deb
      - uses: actions/checkout@v4
        with:
          lfs: true
      - run: assetc build -p mobile --remote-write
        env:
          ASSETC_REMOTE_TOKEN: ${{ secrets.ASSETC_REMOTE_TOKEN }}
      - uses: actions/upload-artifact@v4
        with:
          name: assets
          path: build/mobile
