// Package parse finds the sessions that coding agents wrote, and reads them into transcripts.
//
// [Open] reads them once and hands them out by family, a [Follower] follows them as they change, and
// [Thread] reads a few again with their whole texts. A transcript that has been handed out is never
// changed.
//
// All three use a tracker, which has an entry for each source. It walks the folders, compares each
// file with its entry's header, and reads only what differs. With a [History], the tracker starts
// from the stored entries, and each new entry is stored and then let go, so that memory does not grow
// with the transcripts. Without one, it starts from nothing and the entries stay in memory.
//
// An entry is live while its source says the same. When the source is deleted or rewritten, what
// would be lost is kept as a gone entry, and so sessions outlive their files.
package parse
