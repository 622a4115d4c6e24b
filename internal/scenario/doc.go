// Package scenario checks Scenarios and runs them to a verdict. The controller of Scenarios is its only
// caller in a cluster; the command and the Go library create a Scenario and follow its status, through package suite.
package scenario
