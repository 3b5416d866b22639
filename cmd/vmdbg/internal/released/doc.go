// Package released holds the long tests that keep the promises made by each of
// javatest.ReleasedCommits: its recordings replay, and its JSON fields, flags, commands and Go API
// are still there. Each test builds the commit from git's history and takes the answers, and the
// programs, from it, so there is no list to keep up to date. It is not offered as API.
package released
