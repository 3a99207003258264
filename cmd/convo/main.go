// Command convo is a profiler for what coding agents spend.
package main

import (
	"context"
	"os"
	_ "time/tzdata" // --tz must work on systems without a zone database

	"github.com/convo/convo/cmd"
)

func main() { os.Exit(cmd.Run(context.Background(), os.Args[1:], cmd.SystemEnv())) }
