package analyze

// IDs lists the id of every session and subagent, in no order.
func (l *Ledger) IDs() []string {
	var ids []string
	for _, f := range l.families {
		for _, c := range f.conversations {
			if c.session != nil {
				ids = append(ids, c.ID)
			}
		}
	}
	return ids
}
