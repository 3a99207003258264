package transcript

import "slices"

// WithoutText returns a copy of the thread that has no prompts, replies, titles, descriptions,
// commands or working directory. Its names, such as those of skills and instruction files, are what
// rename makes of them. Its facts are shared with the original, and keep their places.
func (t *Thread) WithoutText(rename func(name string) string) *Thread {
	bare := *t
	bare.Texts, bare.Repository, bare.CWD, bare.Type = Pool[Text]{}, t.Project(), "", rename(t.Type)
	bare.Labels = edited(t.Labels, func(label *string) { *label = rename(*label) })
	bare.Kinds = edited(t.Kinds, func(k *ToolKind) { k.Subject, k.Label = rename(k.Subject), rename(k.Label) })
	bare.Settings = edited(t.Settings, func(s *Setting) { s.Model, s.Skill = rename(s.Model), rename(s.Skill) })
	bare.Messages = edited(t.Messages, func(m *Message) { m.Name, m.Text = rename(m.Name), "" })
	bare.Tasks = edited(t.Tasks, func(task *Task) { task.Subject = "" })
	return &bare
}

// edited returns a copy of a list in which every item has been edited.
func edited[T any](list []T, edit func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		edit(&list[i])
	}
	return list
}
