// Command prebuild builds the control plane that testbed.Start would, and prints its path.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/backlot-testbed/backlot/testbed"
)

func main() {
	path, err := testbed.Binary(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(path)
}
