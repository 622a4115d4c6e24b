#!/usr/bin/env bash
# Runs Karmada's scheduler and descheduler against Backlot: run.sh PROGRAM_DIR MODULE_DIR [FLAG OF backlot run]...
# Karmada dials what a cluster tells it to, so everything runs in a network namespace that has only loopback.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ -z "${INTEROP_ISOLATED:-}" ]; then
	INTEROP_ISOLATED=1 exec unshare --map-root-user --net --pid --fork --mount-proc --kill-child "$PWD/test/interop/run.sh" "$@"
fi
ip link set lo up

export PROGRAMS=$1 PATH=$PWD/bin:$PATH
crds=$2/charts/karmada/_crds/bases/work
shift 2

backlot run "$crds"/work.karmada.io_{,cluster}resourcebindings.yaml examples/karmada --report bin/interop.html "$@" \
	--command 'scheduler=examples/karmada/start.sh "$PROGRAMS/scheduler" --enable-scheduler-estimator' \
	--command 'descheduler=examples/karmada/start.sh "$PROGRAMS/descheduler" --descheduling-interval=1s'
