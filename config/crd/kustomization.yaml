apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/backlot.test_fakebalancers.yaml
- bases/backlot.test_fakebindings.yaml
- bases/backlot.test_fakeclouds.yaml
- bases/backlot.test_fakeclusters.yaml
- bases/backlot.test_fakegangs.yaml
- bases/backlot.test_fakeinstances.yaml
- bases/backlot.test_fakenodepools.yaml
- bases/backlot.test_faults.yaml
- bases/backlot.test_podbehaviors.yaml
- bases/backlot.test_scenarios.yaml
