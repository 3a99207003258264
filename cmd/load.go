package cmd

import (
	"context"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/config"
	"github.com/convo/convo/cmd/internal/demo"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// A source is where a run reads, and how it prices and names what it finds.
type source struct {
	config  *config.Config
	parse   parse.Options
	analyze analyze.Options
}

func (a *app) system() config.System {
	return config.System{Home: a.Home, OS: a.OS, Getenv: a.Getenv}
}

// source settles the user's settings, the flags and the paths. It reads no transcript.
func (a *app) source(paths []string) (*source, error) {
	if a.flags.demo && len(paths) > 0 {
		return nil, usageErrorf("--demo reads the sample data, so it takes no path")
	}
	settings, err := config.Load(a.system())
	if err != nil {
		return nil, err
	}
	prices, err := settings.Prices(a.flags.prices...)
	if err != nil {
		return nil, err
	}
	s := &source{
		config:  settings,
		parse:   parse.Options{Paths: paths, Stdin: a.Stdin, Home: a.Home, OS: a.OS, Getenv: a.Getenv, Roots: settings.Roots},
		analyze: analyze.Options{Prices: prices, AssumeModel: a.flags.assumeModel, Projects: settings.ProjectAliases, Location: a.flags.zone},
	}
	if a.flags.demo {
		s.parse.FS = demo.FS()
	} else {
		s.analyze.Now = transcript.Time(a.Now().UnixMilli())
	}
	if !a.flags.noHistory && settings.DataDir != "" {
		s.parse.History = a.openHistory(settings)
	}
	return s, nil
}

// openHistory returns the run's one history, which stays open until the answer has been written.
func (a *app) openHistory(settings *config.Config) *parse.History {
	if a.history == nil {
		a.history = parse.NewHistory(parse.HistoryOptions{Dir: settings.DataDir, NoExcerpts: settings.NoExcerpts})
	}
	return a.history
}

func (a *app) closeHistory() {
	if a.history == nil {
		return
	}
	if err := a.history.Close(); err != nil {
		a.remark("warning: %v", err)
	}
}

// load reads a source, showing its progress if it takes long.
func (a *app) load(ctx context.Context, s *source) (*parse.Result, error) {
	a.pacer.ExpectLoad()
	progress := a.startProgress()
	defer progress.stop()
	options := s.parse
	options.Progress = func(done, total int64) {
		a.pacer.ExpectReading(total)
		progress.report(done, total)
	}
	loaded, err := parse.Load(ctx, options)
	if err != nil {
		return nil, err
	}
	loaded.Transcripts = append(loaded.Transcripts, s.missingRoots()...)
	return loaded, nil
}

// missingRoots returns a source with a warning for each root that should be read and does not exist.
func (s *source) missingRoots() []*transcript.Transcript {
	if len(s.parse.Paths) > 0 || s.parse.FS != nil {
		return nil
	}
	var missing []*transcript.Transcript
	for _, root := range s.config.MissingRoots() {
		missing = append(missing, &transcript.Transcript{Path: root, Problems: []transcript.Problem{
			{Kind: "missing_root", Message: "is in the roots of config.toml, but does not exist", Count: 1},
		}})
	}
	return missing
}
