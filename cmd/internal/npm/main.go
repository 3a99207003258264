// Command npm assembles convo's npm packages from the programs that GoReleaser has built. Run it at
// the top of the repository.
//
// Each platform has a package that holds only its program. The package that users install depends on
// them all, optionally, so npm fetches the one that fits. It has a launcher and no install script.
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	var r release
	flag.StringVar(&r.name, "name", "", "the `name` of the package that users install")
	flag.StringVar(&r.repository, "repository", "", "the `URL` of the source repository")
	flag.Parse()
	if err := r.assemble(); err != nil {
		fmt.Fprintln(os.Stderr, "npm:", err)
		os.Exit(1)
	}
}
