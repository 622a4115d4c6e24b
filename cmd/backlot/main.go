// Command backlot is a whole simulated cluster, and kubectl, in one binary.
package main

import (
	"os"

	"github.com/backlot-testbed/backlot/internal/cli"
)

func main() { os.Exit(cli.Main()) }
