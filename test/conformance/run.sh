#!/usr/bin/env bash
# Runs Kubernetes' Conformance specs on three fake nodes: run.sh backlot, or run.sh kwok DIR.
# The specs dial pod addresses, so everything runs in a network namespace that has only loopback.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ -z "${CONFORMANCE_ISOLATED:-}" ]; then
	# The namespace of processes ends whatever the suite leaves behind.
	CONFORMANCE_ISOLATED=1 exec unshare --map-root-user --net --pid --fork --mount-proc --kill-child "$PWD/test/conformance/run.sh" "$@"
fi
ip link set lo up

tools=$PWD/bin/conformance
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export KUBECONFIG=$work/cluster/kubeconfig

case $1 in
backlot)
	bin/backlot up --detach --dir "$work/cluster"
	;;
kwok)
	export PATH=$2:$PATH KWOK_WORKDIR=$work/cluster KWOK_KUBE_VERSION=v1.37.2
	kwokctl create cluster --runtime=binary --disable-qps-limits --wait=2m --kwok-controller-binary="$2/kwok" --etcd-binary="$2/etcd" \
		--kube-apiserver-binary="$2/kube-apiserver" --kube-scheduler-binary="$2/kube-scheduler" \
		--kube-controller-manager-binary="$2/kube-controller-manager" --extra-args=kube-apiserver=advertise-address=192.0.2.1
	kwokctl scale node --replicas=3
	;;
esac

# Many specs cannot pass, so the suite's own exit code says nothing; the report does.
rm -f "$tools/$1.json"
"$tools/ginkgo" --procs="${PROCS:-64}" --timeout="${TIMEOUT:-60m}" --seed=1 --no-color --silence-skips \
	--focus="${FOCUS:-\[Conformance\]}" --skip='\[Serial\]|\[Slow\]|\[Disruptive\]' --output-dir="$tools" --json-report="$1.json" \
	"$tools/e2e.test" -- --provider=skeleton --kubeconfig="$KUBECONFIG" --kubectl-path="$tools/kubectl" \
	--disable-log-dump --dump-logs-on-failure=false >"$tools/$1.log" 2>&1 || true
