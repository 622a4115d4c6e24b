package v1alpha1

// Labels that Backlot puts on what it makes.
const (
	// LabelPool names the FakeNodePool that a Node or FakeInstance belongs to.
	LabelPool = "backlot.test/pool"
	// LabelCloud names the FakeCloud that a Node runs in.
	LabelCloud = "backlot.test/cloud"
	// LabelScenario is the UID of the Scenario that a Fault belongs to.
	LabelScenario = "backlot.test/scenario"
	// LabelBinding and LabelCluster name the FakeBinding and the FakeCluster that a replica's pod belongs to.
	LabelBinding = "backlot.test/binding"
	LabelCluster = "backlot.test/cluster"
	// LabelSpot is "true" on the Node of a spot machine.
	LabelSpot = "backlot.test/spot"
)

// Annotations that users set.
const (
	// AnnotationFake, set to "true", hands a Node to the fake kubelet.
	AnnotationFake = "backlot.test/fake"
	// AnnotationCloud names the FakeCloud that serves a LoadBalancer Service, an Ingress or a claim.
	AnnotationCloud = "backlot.test/cloud"
	// AnnotationRunFor is how long a pod's main containers run: a duration, or "forever".
	AnnotationRunFor = "backlot.test/run-for"
	// AnnotationExitCode is the code with which a pod's main containers exit.
	AnnotationExitCode = "backlot.test/exit-code"
)

// Annotations in which Backlot keeps its records.
const (
	// AnnotationPodRange is the range from which a Node's pods get addresses.
	AnnotationPodRange = "backlot.test/pod-range"
	// AnnotationDeclared lists the labels and taints that a Node has from its
	// pool or instance, so that they can be told from those that others add.
	AnnotationDeclared = "backlot.test/declared"
	// AnnotationMachine holds the hardware and the kubelet's settings of a Node.
	AnnotationMachine = "backlot.test/machine"
	// AnnotationStoppedAt is when a Node's machine was switched off.
	AnnotationStoppedAt = "backlot.test/stopped-at"
	// AnnotationShutdownGrace is how long its pods had from then, where a fault has said so.
	AnnotationShutdownGrace = "backlot.test/shutdown-grace"
	// AnnotationRebootAt orders a Node's machine to reboot, unless it has booted since that time.
	AnnotationRebootAt = "backlot.test/reboot-at"
	// AnnotationBootedAt is when a Node's machine last came back.
	AnnotationBootedAt = "backlot.test/booted-at"
	// AnnotationSilent marks a Node whose kubelet has fallen silent, in a cluster that runs faster than the clock.
	AnnotationSilent = "backlot.test/silent"
	// AnnotationCrashPrefix, before a container's name, orders the run that was under way at a time to exit.
	AnnotationCrashPrefix = "crash.backlot.test/"
	// AnnotationState holds a pod's precise times and allocations, if it has any.
	AnnotationState = "backlot.test/state"
	// AnnotationShape identifies the size and place that a pool gave a member.
	AnnotationShape = "backlot.test/shape"
	// AnnotationDrainingSince is the time at which a pool began to remove a member.
	AnnotationDrainingSince = "backlot.test/draining-since"
	// AnnotationEmptySince is the time since which an autoscaled pool's Node has had no work.
	AnnotationEmptySince = "backlot.test/empty-since"
	// AnnotationZoneSizes holds how many Nodes an autoscaled pool is to have in each zone.
	AnnotationZoneSizes = "backlot.test/zone-sizes"
	// AnnotationChosenDefault marks the StorageClass that Backlot, and not a user, made the default.
	AnnotationChosenDefault = "backlot.test/chosen-default"
	// AnnotationCreatedBy marks an object that a scenario created, and may remove.
	AnnotationCreatedBy = "backlot.test/created-by"
	// AnnotationStep names the step of a scenario that made a Fault.
	AnnotationStep = "backlot.test/step"
	// AnnotationCommands lists the commands that `backlot run` runs beside a Scenario.
	AnnotationCommands = "backlot.test/commands"
	// AnnotationMark is the journal's from before it applied the Scenario's other objects, and started the commands.
	AnnotationMark = "backlot.test/mark"
	// AnnotationOrderDone is the number of the Scenario's latest order that it has carried out.
	AnnotationOrderDone = "backlot.test/order-done"
	// AnnotationAbort is how it ends the run: Failed or Error, a colon, and the cause.
	AnnotationAbort = "backlot.test/abort"
)

const (
	// Finalizer holds a Backlot object until what depends on it is gone.
	Finalizer = "backlot.test/cleanup"
	// TaintFake keeps pods off fake Nodes in a cluster that has real ones.
	TaintFake = "backlot.test/fake"
	// TaintSpotReclaim is the notice that a spot machine is about to be terminated.
	TaintSpotReclaim = "backlot.test/spot-reclaim"
	// DiskDriver is the CSI driver of every cloud's disks, and the provisioner of their classes.
	DiskDriver = "disks.backlot.test"
	// ParameterCloud is the parameter of a StorageClass that names its FakeCloud.
	ParameterCloud = "cloud"
	// IngressController is the controller of the IngressClasses that Backlot serves.
	IngressController = "backlot.test/ingress"
	// IngressClass is the name of the one that Backlot makes.
	IngressClass = "backlot"
	// LoadBalancerClass selects Backlot in a cluster that has a real cloud.
	LoadBalancerClass = "backlot.test/fake"
	// ProviderIDPrefix starts the provider ID of every Node that Backlot registers.
	ProviderIDPrefix = "backlot://"
	// DefaultName is the name of the cloud and the pool of a default cluster.
	DefaultName = "default"
)
