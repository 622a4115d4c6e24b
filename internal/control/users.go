package control

// The users that Backlot acts as.
const (
	// UserSetup installs the kinds and applies the files of a start.
	UserSetup = "backlot:setup"
	// UserFakes is the kubelet, the clouds, and the cache that all of Backlot's controllers read.
	UserFakes = "backlot:fakes"
	// UserFaults is the controller of Faults.
	UserFaults = "backlot:fault"
	// UserScenario is the controller of Scenarios, and so their steps.
	UserScenario = "backlot:scenario"
	// UserUnderTest is the code under test. Further commands of a scenario have a colon and their name added.
	UserUnderTest = "backlot:under-test"
	// UserTest is a Go test's own client.
	UserTest = "backlot:test"
)

// Spared returns the users whom no API fault hits: the server itself, and those that make and judge faults.
func Spared() []string {
	return []string{"system:apiserver", UserSetup, UserFakes, UserFaults, UserScenario, UserTest}
}
