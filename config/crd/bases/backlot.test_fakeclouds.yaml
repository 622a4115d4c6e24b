---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fakeclouds.backlot.test
spec:
  group: backlot.test
  names:
    categories:
    - backlot
    kind: FakeCloud
    listKind: FakeCloudList
    plural: fakeclouds
    singular: fakecloud
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.region
      name: Region
      type: string
    - jsonPath: .status.instances
      name: Instances
      type: integer
    - jsonPath: .status.balancers
      name: Balancers
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          FakeCloud is a cloud provider with one region. Kubernetes' own cloud
          controllers run against it. Deletion waits until nothing uses it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: spec is what the cloud offers.
            properties:
              instanceTypes:
                description: |-
                  instanceTypes are the sizes of machine on offer. The default is one type,
                  "standard", of the default capacity. A change leaves running instances as they are.
                items:
                  description: InstanceType is a size of machine.
                  properties:
                    capacity:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Quantity is an amount of a resource, such as
                          4, "500m" or "16Gi".
                        maxLength: 32
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be a quantity of zero or more, such as 4,
                            500m or 16Gi
                          rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$'')'
                      description: |-
                        capacity is the Node's capacity. What it leaves out defaults to 8 CPUs,
                        32Gi of memory, 100Gi of ephemeral storage and 110 pods.
                      maxProperties: 32
                      type: object
                      x-kubernetes-validations:
                      - message: a resource is cpu, memory, pods, ephemeral-storage,
                          hugepages-SIZE, or has a domain, as in example.com/gpu
                        rule: self.all(k, k in ['cpu', 'memory', 'pods', 'ephemeral-storage']
                          || k.startsWith('hugepages-') || k.contains('/'))
                    name:
                      description: name is what pools and instances call this type.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              loadBalancers:
                description: loadBalancers configures the cloud's balancers.
                properties:
                  addressPools:
                    description: |-
                      addressPools are the ranges from which balancers get addresses. They may
                      overlap neither each other nor another cloud's. Clouds that give none share 246.0.0.0/16.
                    items:
                      description: CIDR is a range of IPv4 or IPv6 addresses, such
                        as 203.0.113.0/24.
                      maxLength: 43
                      type: string
                      x-kubernetes-validations:
                      - message: must be a network and its prefix length, such as
                          203.0.113.0/24
                        rule: isCIDR(self) && cidr(self) == cidr(self).masked()
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              region:
                default: region-1
                description: region is the region of every Node in the cloud. It cannot
                  change.
                maxLength: 63
                minLength: 1
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: region cannot change
                  rule: self == oldSelf
              zones:
                description: zones are where instances can run. The default is the
                  region's name followed by a, b and c.
                items:
                  description: Name is the name of a cloud, region, zone or instance
                    type. It must fit in a label's value.
                  maxLength: 63
                  minLength: 1
                  pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
            type: object
          status:
            description: status is what the cloud holds.
            properties:
              balancers:
                description: balancers is the number of FakeBalancers in the cloud.
                format: int32
                type: integer
              conditions:
                description: conditions holds Ready. When it is False, its message
                  names the cause.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              instances:
                description: instances is the number of FakeInstances in the cloud.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'the name must fit in a label: at most 63 characters'
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
