---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fakeinstances.backlot.test
spec:
  group: backlot.test
  names:
    categories:
    - backlot
    kind: FakeInstance
    listKind: FakeInstanceList
    plural: fakeinstances
    singular: fakeinstance
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cloud
      name: Cloud
      type: string
    - jsonPath: .status.zone
      name: Zone
      type: string
    - jsonPath: .status.instanceType
      name: Type
      type: string
    - jsonPath: .status.addresses[?(@.type=="InternalIP")].address
      name: Address
      type: string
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
          FakeInstance is one machine in a FakeCloud. It registers a Node of the same
          name. Deleting it terminates the machine.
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
            description: spec describes the machine. Once it is launched, only labels,
              taints, powerState and reclaim can change.
            properties:
              capacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  description: Quantity is an amount of a resource, such as 4, "500m"
                    or "16Gi".
                  maxLength: 32
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: must be a quantity of zero or more, such as 4, 500m or
                      16Gi
                    rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$'')'
                description: |-
                  capacity overrides the instance type's, resource by resource. What neither
                  gives defaults to 8 CPUs, 32Gi of memory, 100Gi of ephemeral storage and 110 pods.
                maxProperties: 32
                type: object
                x-kubernetes-validations:
                - message: a resource is cpu, memory, pods, ephemeral-storage, hugepages-SIZE,
                    or has a domain, as in example.com/gpu
                  rule: self.all(k, k in ['cpu', 'memory', 'pods', 'ephemeral-storage']
                    || k.startsWith('hugepages-') || k.contains('/'))
              cloud:
                description: cloud names the FakeCloud that the machine runs in.
                maxLength: 63
                minLength: 1
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                type: string
              devices:
                description: devices are the kinds of device, such as GPUs. The default
                  is none.
                items:
                  description: Device is a number of identical devices.
                  properties:
                    count:
                      description: count is the number of devices on each machine.
                      format: int32
                      maximum: 1024
                      minimum: 1
                      type: integer
                    dra:
                      description: |-
                        dra publishes the healthy devices in ResourceSlices, for ResourceClaims, and
                        leaves resource out of the Node's capacity. By default a device plugin offers them.
                      properties:
                        attributes:
                          additionalProperties:
                            description: DeviceAttribute is the value of an attribute.
                              Exactly one field is set.
                            maxProperties: 1
                            minProperties: 1
                            properties:
                              bool:
                                description: bool is true or false.
                                type: boolean
                              int:
                                description: int is a whole number.
                                format: int64
                                type: integer
                              string:
                                description: string is a text.
                                maxLength: 64
                                type: string
                              version:
                                description: version is a semantic version, such as
                                  1.2.3.
                                maxLength: 64
                                pattern: ^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[-0-9A-Za-z.]+)?(\+[-0-9A-Za-z.]+)?$
                                type: string
                            type: object
                          description: |-
                            attributes go on every device, beside numaNode, which is the number of its
                            NUMA node. The default is no others.
                          maxProperties: 31
                          type: object
                          x-kubernetes-validations:
                          - message: Backlot sets the attribute numaNode itself
                            rule: '!(''numaNode'' in self)'
                          - message: an attribute's name is a C identifier of at most
                              32 characters, with or without a domain, as in model
                              or example.com/model
                            rule: self.all(k, k.matches('^([a-z0-9][-a-z0-9.]{0,62}/)?[A-Za-z_][A-Za-z0-9_]{0,31}$'))
                        driver:
                          description: driver is the name of the DRA driver, such
                            as gpu.example.com.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - driver
                      type: object
                    resource:
                      description: |-
                        resource is the extended resource that containers ask for. It also names the
                        devices: those of example.com/gpu are gpu-0, gpu-1 and so on.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      type: string
                      x-kubernetes-validations:
                      - message: the domain kubernetes.io is not for devices
                        rule: '!self.contains(''kubernetes.io/'')'
                    unhealthy:
                      description: unhealthy is how many of them, counting from the
                        last, are broken. The default is 0.
                      format: int32
                      minimum: 0
                      type: integer
                  required:
                  - count
                  - resource
                  type: object
                  x-kubernetes-validations:
                  - message: unhealthy cannot exceed count
                    rule: '!has(self.unhealthy) || self.unhealthy <= self.count'
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - resource
                x-kubernetes-list-type: map
              externalAddress:
                description: externalAddress has the cloud give the machine an external
                  address too.
                type: boolean
              instanceType:
                description: instanceType names one of the cloud's instance types.
                  The default is its first.
                maxLength: 63
                minLength: 1
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                type: string
              kubelet:
                description: kubelet configures the Node's kubelet.
                properties:
                  cpuManagerPolicy:
                    description: |-
                      cpuManagerPolicy, when static, gives exclusive CPUs to the containers of
                      Guaranteed pods that ask for whole ones. It needs reserved cpu. The default is none.
                    enum:
                    - none
                    - static
                    type: string
                  fullPCPUsOnly:
                    description: |-
                      fullPCPUsOnly makes the static CPU policy give out whole physical cores only, and
                      refuse other requests with SMTAlignmentError. The default is false.
                    type: boolean
                  kubeReserved:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Quantity is an amount of a resource, such as 4,
                        "500m" or "16Gi".
                      maxLength: 32
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a quantity of zero or more, such as 4, 500m
                          or 16Gi
                        rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$'')'
                    description: |-
                      kubeReserved is the cpu, memory and ephemeral-storage kept from pods for
                      Kubernetes' own daemons. The default is none.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: only cpu, memory and ephemeral-storage can be reserved
                      rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                    - message: a resource is cpu, memory, pods, ephemeral-storage,
                        hugepages-SIZE, or has a domain, as in example.com/gpu
                      rule: self.all(k, k in ['cpu', 'memory', 'pods', 'ephemeral-storage']
                        || k.startsWith('hugepages-') || k.contains('/'))
                  memoryManagerPolicy:
                    description: |-
                      memoryManagerPolicy, when Static, pins the memory and huge pages of Guaranteed
                      pods to the fewest NUMA nodes. It needs reserved memory, which is taken evenly
                      from all NUMA nodes. The default is None.
                    enum:
                    - None
                    - Static
                    type: string
                  routineEvents:
                    description: |-
                      routineEvents also records the events Pulled, Created, Started and Killing, at the
                      cost of a write each. Warning events are always recorded.
                    type: boolean
                  shutdownGracePeriod:
                    description: |-
                      shutdownGracePeriod is how long a machine that is stopped has to end its pods,
                      lowest priority first. By default it ends none, and they restart when it does.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  systemReserved:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Quantity is an amount of a resource, such as 4,
                        "500m" or "16Gi".
                      maxLength: 32
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a quantity of zero or more, such as 4, 500m
                          or 16Gi
                        rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$'')'
                    description: |-
                      systemReserved is the cpu, memory and ephemeral-storage kept from pods for the
                      operating system. The default is none.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: only cpu, memory and ephemeral-storage can be reserved
                      rule: self.all(k, k in ['cpu', 'memory', 'ephemeral-storage'])
                    - message: a resource is cpu, memory, pods, ephemeral-storage,
                        hugepages-SIZE, or has a domain, as in example.com/gpu
                      rule: self.all(k, k in ['cpu', 'memory', 'pods', 'ephemeral-storage']
                        || k.startsWith('hugepages-') || k.contains('/'))
                  topologyManagerPolicy:
                    description: |-
                      topologyManagerPolicy aligns exclusive CPUs, pinned memory and devices. best-effort
                      tries to; restricted refuses a pod with TopologyAffinityError unless they share
                      the fewest NUMA nodes that could ever hold each; single-numa-node refuses it
                      unless they share one. The default is none.
                    enum:
                    - none
                    - best-effort
                    - restricted
                    - single-numa-node
                    type: string
                  topologyManagerScope:
                    description: |-
                      topologyManagerScope aligns each container by itself, or the pod as a whole.
                      The default is container.
                    enum:
                    - container
                    - pod
                    type: string
                  version:
                    description: version is the version that the kubelet reports,
                      such as v1.36.4. The default is the API server's.
                    maxLength: 63
                    pattern: ^v[0-9]+\.[0-9]+\.[0-9]+([-+][-+.0-9A-Za-z]+)?$
                    type: string
                type: object
              labels:
                additionalProperties:
                  type: string
                description: labels go on the Node, and follow later changes.
                maxProperties: 128
                type: object
                x-kubernetes-validations:
                - message: Backlot sets the labels backlot.test/pool and backlot.test/cloud
                    itself
                  rule: '!(''backlot.test/pool'' in self) && !(''backlot.test/cloud''
                    in self)'
              numaNodes:
                description: |-
                  numaNodes is the number of NUMA nodes. CPUs, memory, huge pages and each kind
                  of device spread evenly over them. The default is 1.
                format: int32
                maximum: 8
                minimum: 1
                type: integer
              powerState:
                default: Running
                description: |-
                  powerState switches the machine on or off. A stopped machine keeps its
                  address, and its Node stays, not ready and tainted.
                enum:
                - Running
                - Stopped
                type: string
              reclaim:
                description: |-
                  reclaim has the cloud take a spot machine back: its Node gets the taint
                  backlot.test/spot-reclaim, and when the notice is over the machine is terminated.
                type: boolean
              spot:
                description: spot takes the machine from the cloud's spot capacity,
                  which the cloud can reclaim.
                type: boolean
              taints:
                description: taints go on the Node, and follow later changes.
                items:
                  description: Taint is a taint of a Node.
                  properties:
                    effect:
                      description: effect is what happens to pods that do not tolerate
                        the taint.
                      enum:
                      - NoSchedule
                      - PreferNoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: key is the taint's key.
                      maxLength: 317
                      minLength: 1
                      type: string
                    value:
                      description: value is the taint's value.
                      maxLength: 63
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - key
                - effect
                x-kubernetes-list-type: map
              threadsPerCore:
                description: |-
                  threadsPerCore is the number of CPUs that share a physical core. The default
                  is 2 if each NUMA node has an even number of CPUs, and otherwise 1.
                format: int32
                maximum: 8
                minimum: 1
                type: integer
              zone:
                description: zone names one of the cloud's zones. The default is its
                  first.
                maxLength: 63
                minLength: 1
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                type: string
            required:
            - cloud
            type: object
            x-kubernetes-validations:
            - message: only a spot machine can be reclaimed
              rule: self.?spot.orValue(false) || !self.?reclaim.orValue(false)
            - message: a notice of reclaim cannot be taken back
              rule: self.?reclaim.orValue(false) || !oldSelf.?reclaim.orValue(false)
          status:
            description: status is what the cloud made of it.
            properties:
              addresses:
                description: addresses are the machine's addresses.
                items:
                  description: NodeAddress contains information for the node's address.
                  properties:
                    address:
                      description: The node address.
                      type: string
                    type:
                      description: Node address type, one of Hostname, ExternalIP
                        or InternalIP.
                      type: string
                  required:
                  - address
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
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
              instanceType:
                description: instanceType is the machine's type.
                maxLength: 63
                minLength: 1
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                type: string
              labels:
                additionalProperties:
                  type: string
                description: labels are what the cloud has the cloud node controller
                  put on the Node.
                maxProperties: 128
                type: object
              maxDisks:
                description: maxDisks is how many disks the machine can have attached.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              place:
                description: place numbers the machine's group at the narrowest level
                  of its zone's topology.
                format: int32
                type: integer
              providerID:
                description: providerID is the cloud's ID for the machine. It is set
                  at launch.
                maxLength: 256
                type: string
              reclaimAt:
                description: reclaimAt is when a spot machine that has had its notice
                  is terminated.
                format: date-time
                type: string
              registered:
                description: |-
                  registered is true once the machine's Node is in service, or five seconds old. As with a real
                  kubelet, a deleted Node comes back only when the machine is stopped and started.
                type: boolean
              routes:
                description: routes are the cloud's routes that lead to the machine.
                items:
                  description: Route leads a range of addresses to a machine.
                  properties:
                    blackhole:
                      description: blackhole marks a route that leads nowhere. All
                        routes of a stopped machine are listed as such.
                      type: boolean
                    cluster:
                      description: cluster names the cluster that the route is for.
                      maxLength: 253
                      type: string
                    destination:
                      description: destination is the range.
                      maxLength: 43
                      type: string
                      x-kubernetes-validations:
                      - message: must be a network and its prefix length, such as
                          203.0.113.0/24
                        rule: isCIDR(self) && cidr(self) == cidr(self).masked()
                  required:
                  - cluster
                  - destination
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              state:
                description: state is what the machine is doing.
                enum:
                - Booting
                - Running
                - Stopped
                type: string
              upAt:
                description: upAt is when a machine that is booting will be up.
                format: date-time
                type: string
              zone:
                description: zone is where the machine runs.
                maxLength: 63
                minLength: 1
                pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'the name must fit in a label: at most 63 characters'
          rule: size(self.metadata.name) <= 63
        - message: the place, hardware and kubelet of a launched machine cannot change
          rule: '!oldSelf.?status.?providerID.hasValue() || self.spec.cloud == oldSelf.spec.cloud
            && (has(self.spec.zone) ? has(oldSelf.spec.zone) && self.spec.zone ==
            oldSelf.spec.zone : !has(oldSelf.spec.zone)) && (has(self.spec.instanceType)
            ? has(oldSelf.spec.instanceType) && self.spec.instanceType == oldSelf.spec.instanceType
            : !has(oldSelf.spec.instanceType)) && (has(self.spec.capacity) ? has(oldSelf.spec.capacity)
            && self.spec.capacity == oldSelf.spec.capacity : !has(oldSelf.spec.capacity))
            && (has(self.spec.numaNodes) ? has(oldSelf.spec.numaNodes) && self.spec.numaNodes
            == oldSelf.spec.numaNodes : !has(oldSelf.spec.numaNodes)) && (has(self.spec.threadsPerCore)
            ? has(oldSelf.spec.threadsPerCore) && self.spec.threadsPerCore == oldSelf.spec.threadsPerCore
            : !has(oldSelf.spec.threadsPerCore)) && (has(self.spec.devices) ? has(oldSelf.spec.devices)
            && self.spec.devices == oldSelf.spec.devices : !has(oldSelf.spec.devices))
            && self.spec.?spot.orValue(false) == oldSelf.spec.?spot.orValue(false)
            && self.spec.?externalAddress.orValue(false) == oldSelf.spec.?externalAddress.orValue(false)
            && (has(self.spec.kubelet) ? has(oldSelf.spec.kubelet) && self.spec.kubelet
            == oldSelf.spec.kubelet : !has(oldSelf.spec.kubelet))'
    selectableFields:
    - jsonPath: .spec.cloud
    served: true
    storage: true
    subresources:
      status: {}
