// Package limits says how much of a subscription's limits was used, and by what.
//
// A provider meters use in windows, such as five hours or a week. It tells only the percentage that is
// gone, in whole points, and never the quota behind it. So nothing here guesses a quota: each figure comes
// from readings, which the agents log or hand to the status line. The work has three steps:
//
//  1. The readings are sorted into windows, by their meter and the time of their reset (windows.go).
//     That is all that [Latest] needs, and it gives the level and the pace.
//  2. Each call is placed in one window of each meter that it counts against (placement.go).
//  3. Each rise of a window's level is shared among the calls since the rise before, by their cost. What
//     they cannot explain was used elsewhere: on another machine, say, or in a chat (rises.go).
//
// All three steps see every call. A filter only picks among their results, so it never moves a share.
package limits
