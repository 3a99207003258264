package opencode

import (
	"cmp"
	"errors"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

const (
	// sessionPrefix begins the id of every session.
	sessionPrefix = "ses_"
	// badRecord is the kind of problem of a row or message that could not be decoded.
	badRecord = "bad_record"
)

var errNoSession = errors.New("a record names no session")

// A session is what opencode says of a session apart from its messages.
type session struct {
	ID, Parent, ForkedFrom string
	// Base is the point in its source at which a fork began, if the source is known.
	Base                     transcript.Base
	Title                    text
	Directory, Root, Version string
	Agent                    string
	Created                  transcript.Time
	// RevertedFrom is the first message of an undo that no new prompt has yet made final.
	RevertedFrom string
	// Running is the running total of 2.x, which covers titles and undone turns. That of 1.x adds
	// nothing to its messages.
	Running *bill
}

// sessionInfo is a session as files, exports and events of either generation give it.
type sessionInfo struct {
	bill
	ID        string `json:"id"`
	ParentID  string `json:"parentID"`
	ProjectID string `json:"projectID"`
	Title     string `json:"title"`
	Directory string `json:"directory"`
	Version   string `json:"version"`
	Agent     string `json:"agent"`
	Time      span   `json:"time"`
	Revert    revert `json:"revert"`
	// Location and Fork are from 2.x.
	Location *location `json:"location"`
	Fork     struct {
		SessionID string `json:"sessionID"`
	} `json:"fork"`
}

type location struct {
	Directory string `json:"directory"`
}

type revert struct {
	MessageID string `json:"messageID"`
}

func (info *sessionInfo) session() session {
	s := session{
		ID:           info.ID,
		Parent:       info.ParentID,
		ForkedFrom:   info.Fork.SessionID,
		Title:        titleOf(info.Title),
		Directory:    info.Directory,
		Version:      info.Version,
		Agent:        info.Agent,
		Created:      info.Time.Created.time(),
		RevertedFrom: info.Revert.MessageID,
	}
	if info.Location != nil {
		s.Directory, s.Running = cmp.Or(info.Location.Directory, s.Directory), new(info.bill)
	}
	return s
}

// titleOf drops the placeholder that a session has until a model names it, and the type that 1.x
// appends to a subagent's title.
func titleOf(title string) text {
	if strings.HasPrefix(title, "New session - 2") || strings.HasPrefix(title, "Child session - 2") {
		return text{}
	}
	if at := strings.LastIndex(title, " (@"); at > 0 && strings.HasSuffix(title, " subagent)") {
		title = title[:at]
	}
	return textOf(title)
}

// repositoryOf names the repository checked out at root. Outside of one, opencode logs "/".
func repositoryOf(root string) string {
	if len(root) <= len("/") {
		return ""
	}
	return (&transcript.Thread{CWD: root}).Project()
}
