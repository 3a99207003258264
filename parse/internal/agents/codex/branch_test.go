package codex

import (
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestCallsFollowASwitchOfBranch(t *testing.T) {
	const switched = "Output:\nSwitched to a new branch 'next'\n"
	for _, tc := range []struct{ call, output, want string }{
		{called("c", "exec_command", `{"cmd":"git switch -c next","workdir":"/w/shop/api"}`), switched, "[main next]"},
		{called("c", "shell", `{"command":["git","checkout","-b","next"]}`), switched, "[main next]"},
		{called("c", "exec_command", `{"cmd":"cd /w/shop && git fetch\ngit checkout next"}`), "Switched to branch 'next'", "[main next]"},
		{scripted("c", `await tools.exec_command({cmd: "git checkout -b next"})`), switched, "[main next]"},
		{called("c", "exec_command", `{"cmd":"git checkout -b next"}`), "fatal: cannot lock ref", "[main main]"},
		{called("c", "exec_command", `{"cmd":"cat build.log"}`), switched, "[main main]"},
		{called("c", "exec_command", `{"cmd":"git switch -c next","workdir":"/w/shop-docs"}`), switched, "[main main]"},
		{called("c", "exec_command", `{"cmd":"cd /tmp/clone && git switch -c next"}`), switched, "[main main]"},
		{called("c", "exec_command", `{"cmd":"git -C ../other switch -c next"}`), switched, "[main main]"},
	} {
		// Some versions log a call's usage before its tool's result, and some after.
		result, usage := returned("c", tc.output), counted(5, 5)
		for _, order := range [][2]string{{result, usage}, {usage, result}} {
			thread := threadOf(t, metaLine(`,"cwd":"/w/shop","git":{"branch":"main"}`), started(1), typed("a"),
				tc.call, order[0], order[1], said("assistant", "Done."), counted(6, 11))
			expect(t, tc.call, each(thread.Calls, func(c transcript.Call) string { return thread.Settings[c.Setting].Branch }), tc.want)
		}
	}
}
