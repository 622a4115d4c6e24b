#!/bin/sh
# Runs karmada-scheduler or karmada-descheduler on the Backlot cluster of $KUBECONFIG: start.sh PROGRAM [FLAG]...
set -eu
kubectl() { backlot kubectl --kubeconfig="$KUBECONFIG" "$@"; }

# Karmada connects to the estimators of the Clusters that it finds at its start before it schedules anything.
# kubectl waits for the creation of only one object at a time.
for member in $(kubectl get fakeclusters -o jsonpath='{.items[*].metadata.name}'); do
	kubectl wait --for=create "clusters.cluster.karmada.io/$member"
done
kubectl wait --for=create -n karmada-system secret/backlot-estimator

pem=$(mktemp)
kubectl get -n karmada-system secret/backlot-estimator -o go-template='{{.data.pem | base64decode}}' >"$pem"

exec "$@" --kubeconfig="$KUBECONFIG" --leader-elect=false --metrics-bind-address=0 --health-probe-bind-address=0 \
	--scheduler-estimator-ca-file="$pem" --scheduler-estimator-cert-file="$pem" --scheduler-estimator-key-file="$pem"
