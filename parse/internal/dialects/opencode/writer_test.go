package opencode_test

import (
	"testing"

	"github.com/convo/convo/parse/internal/dialects/opencode"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func TestAnotherWriterHasItsOwnNameAndBuckets(t *testing.T) {
	fork := format.Writer{Agent: "fork", BucketOf: func(string) transcript.Bucket { return transcript.BucketBash }}
	const document = `{"info":{"id":"ses_1"},"messages":[{"info":{"id":"msg_1","role":"assistant","tokens":{"input":1}},"parts":[
		{"type":"tool","tool":"background_process","state":{"status":"completed","input":{"command":"make"},"metadata":{"exit":2}}}]}]}`
	thread := formattest.Threads(t, opencode.Agent(fork, ""), []byte(document))[0]
	equal(t, "agent", thread.Agent, "fork")
	equal(t, "program", thread.Kinds[0].Program, "make")
	equal(t, "flags", thread.Tools[0].Flags, transcript.Answered|transcript.Failed)
}
