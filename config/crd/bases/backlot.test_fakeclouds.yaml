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
    - jsonPath: .status.disks
      name: Disks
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
              capacity:
                description: |-
                  capacity says how many machines the cloud has, stopped ones included. A machine must
                  fit every entry that matches it. Lowering an entry for spot machines reclaims the newest.
                items:
                  description: Stock is a number of machines that a cloud has.
                  properties:
                    instanceType:
                      description: instanceType is their type. The default is all
                        types together.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    instances:
                      description: instances is their number.
                      format: int32
                      minimum: 0
                      type: integer
                    spot:
                      description: spot says that the entry counts spot machines.
                        By default it counts the others.
                      type: boolean
                    zone:
                      description: zone is where they are. The default is all zones
                        together.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - instances
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              clusters:
                description: clusters are what the Clusters part lists. The default
                  is this cluster, named backlot.
                items:
                  description: ListedCluster is a cluster that a cloud knows of.
                  properties:
                    master:
                      description: master is the name or address of its control plane.
                      maxLength: 253
                      type: string
                    name:
                      description: name is the cluster's name.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - master
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              disabled:
                description: disabled are the parts of the provider interface that
                  report themselves unsupported.
                items:
                  description: CloudPart is a part of Kubernetes' cloud provider interface.
                  enum:
                  - InstancesV2
                  - Instances
                  - Zones
                  - Clusters
                  - LoadBalancer
                  - Routes
                  - VolumeLabels
                  type: string
                maxItems: 7
                type: array
                x-kubernetes-list-type: set
              disabledControllers:
                description: |-
                  disabledControllers are those of Kubernetes' cloud controllers that Backlot
                  does not run for this cloud, so that yours can take their place.
                items:
                  description: CloudController is one of Kubernetes' cloud controllers.
                  enum:
                  - Node
                  - NodeLifecycle
                  - Service
                  - Route
                  type: string
                maxItems: 4
                type: array
                x-kubernetes-list-type: set
              dualStack:
                description: |-
                  dualStack gives new machines and their pods an IPv6 address beside the IPv4 one,
                  and adds an IPv6 range to the default address pools.
                type: boolean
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
                    labels:
                      additionalProperties:
                        type: string
                      description: labels are laid over the cloud's instances.labels
                        for machines of this type.
                      maxProperties: 32
                      type: object
                    maxDisks:
                      description: maxDisks is how many disks a machine can have attached.
                        The default is 128.
                      format: int32
                      minimum: 0
                      type: integer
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
              instances:
                description: instances configures the cloud's machines.
                properties:
                  bootTime:
                    description: bootTime is how long a machine takes from its launch
                      or start until its kubelet runs. The default is no time.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  labels:
                    additionalProperties:
                      type: string
                    description: labels are put on each Node by the cloud node controller,
                      which takes none in Kubernetes' own domains.
                    maxProperties: 32
                    type: object
                  spotNotice:
                    description: spotNotice is how long a spot machine runs on once
                      it is to be reclaimed. The default is 2m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  topology:
                    description: topology divides each zone, from the widest level
                      to the narrowest, such as block and then rack.
                    items:
                      description: TopologyLevel is a way in which machines are grouped
                        within a zone.
                      properties:
                        instances:
                          description: 'instances is how many machines a group holds:
                            a multiple of the next level''s.'
                          format: int32
                          minimum: 1
                          type: integer
                        label:
                          description: label is the Node label that names a machine's
                            group. Its values are ZONE-0, ZONE-1 and so on.
                          maxLength: 317
                          minLength: 1
                          type: string
                      required:
                      - instances
                      - label
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - label
                    x-kubernetes-list-type: map
                type: object
              latency:
                description: latency slows calls. The first entry that matches a method
                  counts.
                items:
                  description: Latency is how long some of a cloud's calls take.
                  properties:
                    delay:
                      description: delay is the least that a call takes.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of up to a year, such as 500ms,
                          2s or 1h30m
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) <= duration('8760h')
                    jitter:
                      description: jitter is the most that is added to it.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of up to a year, such as 500ms,
                          2s or 1h30m
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) <= duration('8760h')
                    methods:
                      description: methods are the calls that it applies to. The default
                        is all.
                      items:
                        description: CloudMethod is a method of Kubernetes' cloud
                          provider interface, or a call that launches a machine or
                          is about a disk.
                        enum:
                        - InstanceExists
                        - InstanceShutdown
                        - InstanceMetadata
                        - NodeAddresses
                        - NodeAddressesByProviderID
                        - InstanceID
                        - InstanceType
                        - InstanceTypeByProviderID
                        - AddSSHKeyToAllInstances
                        - CurrentNodeName
                        - InstanceExistsByProviderID
                        - InstanceShutdownByProviderID
                        - GetZone
                        - GetZoneByProviderID
                        - GetZoneByNodeName
                        - ListClusters
                        - Master
                        - GetLoadBalancer
                        - EnsureLoadBalancer
                        - UpdateLoadBalancer
                        - EnsureLoadBalancerDeleted
                        - ListRoutes
                        - CreateRoute
                        - DeleteRoute
                        - GetLabelsForVolume
                        - CreateInstance
                        - CreateVolume
                        - DeleteVolume
                        - AttachVolume
                        - DetachVolume
                        - ExpandVolume
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - delay
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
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
                  hostnames:
                    description: hostnames has new balancers known by a name under
                      lb.backlot.test, in place of an address.
                    type: boolean
                  ipMode:
                    description: ipMode is what a Service's status says of its balancer's
                      addresses. The default is VIP.
                    enum:
                    - VIP
                    - Proxy
                    type: string
                  provisionTime:
                    description: provisionTime is how long a new balancer takes to
                      come up once it has its address. The default is no time.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                type: object
              quotas:
                description: quotas bound the whole cloud. Lowering one takes nothing
                  away.
                properties:
                  addresses:
                    description: addresses is the most addresses of balancers and
                      external addresses of machines, together.
                    format: int32
                    minimum: 0
                    type: integer
                  disks:
                    description: disks is the most disks, retained ones included.
                    format: int32
                    minimum: 0
                    type: integer
                  instances:
                    description: instances is the most machines, stopped ones included.
                    format: int32
                    minimum: 0
                    type: integer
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
              seed:
                description: seed changes the jitter, which otherwise depends only
                  on the method and the name of its object.
                format: int64
                type: integer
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
              disks:
                description: disks is the number of PersistentVolumes in the cloud.
                format: int32
                type: integer
              instances:
                description: instances is the number of FakeInstances in the cloud.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              sshKeys:
                description: sshKeys are the keys that were added to all of the cloud's
                  instances.
                items:
                  description: SSHKey is a public key that lets a user in.
                  properties:
                    key:
                      description: key is the public key.
                      maxLength: 16384
                      minLength: 1
                      type: string
                    user:
                      description: user is the account that the key opens.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - key
                  - user
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
        x-kubernetes-validations:
        - message: 'the name must fit in a label: at most 63 characters'
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
