---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: faults.backlot.test
spec:
  group: backlot.test
  names:
    categories:
    - backlot
    kind: Fault
    listKind: FaultList
    plural: faults
    singular: fault
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.action
      name: Action
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.targets
      name: Targets
      type: integer
    - jsonPath: .status.hits
      name: Hits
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
          Fault is one failure of nodes, pods, a cloud's calls, a kubelet's calls, Karmada's estimates or API requests.
          It is Ready once it is in force. Deleting it ends it.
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
            description: spec describes the fault. Only ended can change.
            properties:
              api:
                description: api is a failure of requests to the API server. It needs
                  Backlot's own control plane, or `backlot proxy`.
                properties:
                  action:
                    description: |-
                      action is what befalls a request. LoseReply lets a write commit, and answers with an error.
                      The actions on watches hit those that are open too.
                    enum:
                    - Error
                    - Delay
                    - LoseReply
                    - DropWatch
                    - ExpireWatch
                    - LagWatch
                    maxLength: 16
                    type: string
                  code:
                    description: code is the answer's. The default is 500, or 504
                      for LoseReply.
                    format: int32
                    maximum: 599
                    minimum: 400
                    type: integer
                  delay:
                    description: delay is how long a request, or each event of a watch,
                      is held up.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  error:
                    description: error is the answer's message. The default names
                      the fault.
                    maxLength: 512
                    type: string
                  names:
                    description: names are those of the request's object.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: set
                  namespace:
                    description: namespace is that of the request.
                    maxLength: 63
                    type: string
                  percent:
                    description: percent is the chance that each is hit.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  resources:
                    description: resources are plural names, such as pods, deployments.apps,
                      pods/status or pods/*. One without a subresource matches none.
                    items:
                      maxLength: 320
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  retryAfterSeconds:
                    description: retryAfterSeconds is sent as Retry-After, on which
                      client-go tries again by itself. The default is none, or 1 with
                      code 429.
                    format: int32
                    minimum: 0
                    type: integer
                  selector:
                    description: selector matches the labels of the request's object.
                      A list or a watch has no object.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  skip:
                    description: skip lets so many pass first.
                    format: int64
                    minimum: 0
                    type: integer
                  times:
                    description: times ends the fault once it has hit so many.
                    format: int64
                    minimum: 1
                    type: integer
                  users:
                    description: users are the callers, such as system:kube-scheduler
                      or system:serviceaccount:NAMESPACE:NAME.
                    items:
                      maxLength: 320
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  verbs:
                    description: verbs are Kubernetes' verbs, as in a role.
                    items:
                      enum:
                      - get
                      - list
                      - watch
                      - create
                      - update
                      - patch
                      - delete
                      - deletecollection
                      maxLength: 16
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: set
                required:
                - action
                type: object
                x-kubernetes-validations:
                - message: Delay and LagWatch, and only they, need a delay
                  rule: (self.action in ['Delay', 'LagWatch']) == has(self.delay)
                - message: code, error and retryAfterSeconds are for Error and LoseReply
                  rule: self.action in ['Error', 'LoseReply'] || !has(self.code) &&
                    !has(self.error) && !has(self.retryAfterSeconds)
                - message: an action on watches takes no other verb, and no selector
                  rule: '!self.action.endsWith(''Watch'') || !has(self.selector) &&
                    (!has(self.verbs) || self.verbs.all(v, v == ''watch''))'
                - message: LoseReply is for writes
                  rule: self.action != 'LoseReply' || !has(self.verbs) || self.verbs.all(v,
                    !(v in ['get', 'list', 'watch']))
              cloud:
                description: cloud is a failure of a cloud's calls.
                properties:
                  afterSuccess:
                    description: afterSuccess lets the call take effect before it
                      reports the error.
                    type: boolean
                  delay:
                    description: delay holds the call up first.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  error:
                    description: error fails the call with this message.
                    maxLength: 512
                    minLength: 1
                    type: string
                  methods:
                    description: methods are the calls that fail. The default is all,
                      or with noCapacity CreateInstance and CreateVolume.
                    items:
                      description: CloudMethod is a method of Kubernetes' cloud provider
                        interface, or a call that launches a machine or is about a
                        disk.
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
                  name:
                    description: name is the FakeCloud's. The default is every cloud.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                    type: string
                  noCapacity:
                    description: noCapacity fails it as the cloud being out of capacity.
                    type: boolean
                  percent:
                    description: percent is the chance that each is hit.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  resource:
                    description: |-
                      resource narrows them to those about one machine, Service, claim, volume or route's
                      destination, by its name or, in a namespace, also by NAMESPACE/NAME.
                    maxLength: 320
                    type: string
                  retryAfter:
                    description: retryAfter fails it as throttled, and tells the caller
                      when to try again.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  skip:
                    description: skip lets so many pass first.
                    format: int64
                    minimum: 0
                    type: integer
                  times:
                    description: times ends the fault once it has hit so many.
                    format: int64
                    minimum: 1
                    type: integer
                  zone:
                    description: zone narrows them to those about a machine, a route
                      or a disk in that zone.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give error, retryAfter, noCapacity or delay
                  rule: has(self.error) || has(self.delay) || has(self.retryAfter)
                    || self.?noCapacity.orValue(false)
                - message: afterSuccess needs an error
                  rule: '!self.?afterSuccess.orValue(false) || has(self.error)'
              delay:
                description: delay is how long after its creation the fault begins.
                  The default is at once.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration of up to a year, such as 500ms, 2s or
                    1h30m
                  rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) <= duration('8760h')
              duration:
                description: duration is how long it lasts. The default is until it
                  is ended or deleted.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration of up to a year, such as 500ms, 2s or
                    1h30m
                  rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) <= duration('8760h')
              ended:
                description: ended ends the fault, and keeps its status.
                type: boolean
              estimator:
                description: estimator is a failure of the calls by which Karmada
                  asks about FakeClusters.
                properties:
                  cluster:
                    description: cluster is the FakeCluster that the calls are about.
                      The default is every one.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                    type: string
                  delay:
                    description: delay holds the call up first. It is wall time, as
                      the caller's time-out is.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  error:
                    description: error fails the call as Unavailable, with this message.
                    maxLength: 512
                    minLength: 1
                    type: string
                  methods:
                    description: methods are the calls that fail. The default is all.
                    items:
                      description: EstimatorMethod is a call of Karmada's estimator
                        protocol.
                      enum:
                      - MaxAvailableReplicas
                      - MaxAvailableComponentSets
                      - GetUnschedulableReplicas
                      type: string
                    maxItems: 3
                    type: array
                    x-kubernetes-list-type: set
                  percent:
                    description: percent is the chance that each is hit.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  skip:
                    description: skip lets so many pass first.
                    format: int64
                    minimum: 0
                    type: integer
                  times:
                    description: times ends the fault once it has hit so many.
                    format: int64
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: give error or delay
                  rule: has(self.error) || has(self.delay)
              kubelet:
                description: kubelet is a failure of a container manager's calls.
                properties:
                  delay:
                    description: delay holds the call up first.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  error:
                    description: error fails the call with this message.
                    maxLength: 512
                    minLength: 1
                    type: string
                  methods:
                    description: methods are the calls that fail.
                    items:
                      description: KubeletMethod is a call of a container manager.
                      enum:
                      - Start
                      - Status
                      - GetAllocateResourcesPodAdmitHandler
                      - UpdatePluginResources
                      - NewPodContainerManager
                      - GetResources
                      - InternalContainerLifecycle
                      - PreCreateContainer
                      - PreStartContainer
                      type: string
                    maxItems: 16
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  nodeSelector:
                    description: nodeSelector chooses the Nodes. The default is all
                      fake ones.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  percent:
                    description: percent is the chance that each is hit.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  skip:
                    description: skip lets so many pass first.
                    format: int64
                    minimum: 0
                    type: integer
                  times:
                    description: times ends the fault once it has hit so many.
                    format: int64
                    minimum: 1
                    type: integer
                required:
                - methods
                type: object
                x-kubernetes-validations:
                - message: give error or delay
                  rule: has(self.error) || has(self.delay)
              node:
                description: node is a failure of fake Nodes.
                properties:
                  action:
                    description: action is what befalls them. Terminate, Reboot and
                      Reclaim happen once; the others last.
                    enum:
                    - Silence
                    - NotReady
                    - MemoryPressure
                    - DiskPressure
                    - PIDPressure
                    - UnhealthyDevices
                    - Stop
                    - Shutdown
                    - Terminate
                    - Reboot
                    - Reclaim
                    type: string
                  count:
                    description: count chooses so many of them. The fault waits until
                      there are enough.
                    format: int32
                    maximum: 20000
                    minimum: 1
                    type: integer
                  devices:
                    description: devices is how many of each kind it breaks on a Node,
                      counting from the first. The default is all.
                    format: int32
                    minimum: 1
                    type: integer
                  gracePeriod:
                    description: gracePeriod is how long Shutdown gives the pods.
                      The default is the Node's shutdownGracePeriod, or else 30s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                  names:
                    description: names narrows them to those of these names.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  percent:
                    description: percent chooses this share of them, rounded up.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  resource:
                    description: resource is the kind of device that UnhealthyDevices
                      breaks. The default is every kind that a plugin offers.
                    maxLength: 253
                    type: string
                  selector:
                    description: selector matches their labels. The default is all.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                required:
                - action
                type: object
                x-kubernetes-validations:
                - message: give count or percent, not both
                  rule: '!has(self.count) || !has(self.percent)'
                - message: resource and devices are for UnhealthyDevices
                  rule: self.action == 'UnhealthyDevices' || !has(self.resource) &&
                    !has(self.devices)
                - message: gracePeriod is for Shutdown
                  rule: self.action == 'Shutdown' || !has(self.gracePeriod)
              period:
                description: period has it begin again this often, with victims chosen
                  anew.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration of up to a year, such as 500ms, 2s or
                    1h30m
                  rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) <= duration('8760h')
              pod:
                description: pod is a failure of pods on fake Nodes.
                properties:
                  action:
                    description: action is what befalls them. Crash, OOMKill, Evict
                      and Delete happen once; the others last.
                    enum:
                    - Unready
                    - FailLiveness
                    - PullError
                    - SlowStart
                    - StuckTerminating
                    - Crash
                    - OOMKill
                    - Evict
                    - Delete
                    type: string
                  container:
                    description: container names the one that fails. The default is
                      every main container.
                    maxLength: 63
                    type: string
                  count:
                    description: count chooses so many of them. The fault waits until
                      there are enough.
                    format: int32
                    maximum: 20000
                    minimum: 1
                    type: integer
                  error:
                    description: error is the message of a PullError. The default
                      is "not found".
                    maxLength: 512
                    type: string
                  exitCode:
                    description: exitCode is that of a Crash. The default is 1.
                    format: int32
                    maximum: 255
                    minimum: 0
                    type: integer
                  names:
                    description: names narrows them to those of these names.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  namespace:
                    description: namespace is where they are. The default is all namespaces.
                    maxLength: 63
                    type: string
                  percent:
                    description: percent chooses this share of them, rounded up.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  selector:
                    description: selector matches their labels. The default is all.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  startAfter:
                    description: startAfter is how long a container takes to start
                      under SlowStart.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of up to a year, such as 500ms,
                        2s or 1h30m
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                        && duration(self) <= duration('8760h')
                required:
                - action
                type: object
                x-kubernetes-validations:
                - message: give count or percent, not both
                  rule: '!has(self.count) || !has(self.percent)'
                - message: exitCode is for Crash
                  rule: self.action == 'Crash' || !has(self.exitCode)
                - message: SlowStart, and only SlowStart, needs startAfter
                  rule: (self.action == 'SlowStart') == has(self.startAfter)
                - message: error is for PullError
                  rule: self.action == 'PullError' || !has(self.error)
                - message: this action is on a whole pod, so it takes no container
                  rule: '!(self.action in [''StuckTerminating'', ''Evict'', ''Delete''])
                    || !has(self.container)'
              seed:
                description: seed changes the choice of victims and of calls, which
                  otherwise depends only on their names and their order.
                format: int64
                type: integer
            type: object
            x-kubernetes-validations:
            - message: give exactly one of node, pod, cloud, kubelet, estimator and
                api
              rule: '[has(self.node), has(self.pod), has(self.cloud), has(self.kubelet),
                has(self.estimator), has(self.api)].exists_one(given, given)'
            - message: a fault can only be ended; to change it, delete it and create
                it again
              rule: (!has(self.node) || has(oldSelf.node) && self.node == oldSelf.node)
                && (!has(self.pod) || has(oldSelf.pod) && self.pod == oldSelf.pod)
                && (!has(self.cloud) || has(oldSelf.cloud) && self.cloud == oldSelf.cloud)
                && (!has(self.kubelet) || has(oldSelf.kubelet) && self.kubelet ==
                oldSelf.kubelet) && (!has(self.estimator) || has(oldSelf.estimator)
                && self.estimator == oldSelf.estimator) && (!has(self.api) || has(oldSelf.api)
                && self.api == oldSelf.api) && self.?seed.orValue(0) == oldSelf.?seed.orValue(0)
                && duration(self.?delay.orValue('0s')) == duration(oldSelf.?delay.orValue('0s'))
                && duration(self.?duration.orValue('0s')) == duration(oldSelf.?duration.orValue('0s'))
                && duration(self.?period.orValue('0s')) == duration(oldSelf.?period.orValue('0s'))
                && (self.?ended.orValue(false) || !oldSelf.?ended.orValue(false))
            - message: this action happens once and its result stays, so it has no
                duration
              rule: 'self.?node.action.orValue(self.?pod.action.orValue(''none''))
                in [''Terminate'', ''Reboot'', ''Reclaim'', ''Crash'', ''OOMKill'',
                ''Evict'', ''Delete''] ? !has(self.duration) : true'
            - message: a fault that lasts needs a duration to have a period
              rule: '!has(self.period) || has(self.duration) || self.?node.action.orValue(self.?pod.action.orValue(''none''))
                in [''Terminate'', ''Reboot'', ''Reclaim'', ''Crash'', ''OOMKill'',
                ''Evict'', ''Delete'']'
            - message: duration must be more than zero
              rule: '!has(self.duration) || duration(self.duration) > duration(''0s'')'
            - message: period must be at least 1s, and longer than duration
              rule: '!has(self.period) || duration(self.period) >= duration(''1s'')
                && duration(self.period) > duration(self.?duration.orValue(''0s''))'
          status:
            description: status is what has come of it.
            properties:
              action:
                description: action sums the spec up, as in node/Silence.
                maxLength: 64
                type: string
              beginsAt:
                description: beginsAt is when its first period begins.
                format: date-time
                type: string
              calls:
                description: calls counts the calls that matched, skipped ones included.
                format: int64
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
              hits:
                description: hits counts the calls that it has failed or delayed,
                  or the Nodes and pods that it has affected.
                format: int64
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: phase is where the fault is in its life.
                enum:
                - Pending
                - Active
                - Resting
                - Ended
                type: string
              round:
                description: round is the latest period for which victims were chosen.
                properties:
                  at:
                    description: at is when the victims were chosen.
                    format: date-time
                    type: string
                  fired:
                    description: fired says that it has been carried out on them all.
                    type: boolean
                  number:
                    description: number counts the periods from 0.
                    format: int64
                    type: integer
                  struck:
                    description: struck is the number of them on which an action that
                      happens once has been carried out.
                    format: int32
                    type: integer
                  victims:
                    description: victims holds the start of each one's UID.
                    items:
                      maxLength: 13
                      type: string
                    maxItems: 20000
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - at
                - number
                type: object
              sample:
                description: sample names up to ten of them.
                items:
                  maxLength: 320
                  type: string
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              speed:
                description: speed is the cluster's, as of that time.
                format: int32
                type: integer
              targets:
                description: targets is the number of Nodes, pods, clouds, FakeClusters
                  or API resources that it covers, or last covered.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
