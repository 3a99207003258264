package mask

import (
	"bytes"
	"slices"
)

// This file finds the credentials that follow a command's flags.

// afterDashes returns the secret that follows a flag, or the first line of a private key.
func (s *scanner) afterDashes(word span) span {
	flag := s.of(word)
	switch {
	case bytes.HasSuffix(flag, []byte("-----BEGIN")):
		return s.privateKey(word.to)
	case len(flag) > 2 && flag[1] == 'p' && s.isArgumentOf(word, "mysql", "mariadb", "sshpass"):
		return s.valueAt(word.from + 2).span
	case len(flag) > longestName:
		return span{}
	}
	from, kind := s.skip(word.to, blank), public
	switch string(flag) {
	case "-u", "--user", "--proxy-user":
		if s.at(from) == '=' {
			from++
		}
		return s.userPassword(s.valueAt(from))
	case "-p":
		if s.isArgumentOf(word, "sshpass", " login ", "mongo") || from == word.to && s.isArgumentOf(word, "mysql", "mariadb") {
			kind = password
		}
	case "-a":
		if s.isArgumentOf(word, "redis-cli") {
			kind = password
		}
	case "--pass":
		kind = password
	default:
		if from > word.to && !s.hasAt(word.from, "--no-") && !s.hasAt(word.from, "--with-") && !s.hasAt(word.from, "--ask-") {
			kind = secrecyOf(flag)
		}
	}
	if kind == public || s.at(from) == '-' || s.at(from) == '=' {
		return span{}
	}
	// In "the --password flag" the next word is no value.
	if v := s.valueAt(from); !isOneOf(s.of(v.span), "flag", "option", "argument", "and", "or", "is", "to") && s.isSecret(v, kind, true) {
		return v.span
	}
	return span{}
}

// isArgumentOf reports whether one of some programs is named shortly before a flag, in the same command.
func (s *scanner) isArgumentOf(flag span, programs ...string) bool {
	const reach = 160
	command := s.text[max(0, flag.from-reach):flag.from]
	command = command[bytes.LastIndexAny(command, "\n;|&")+1:]
	// The flags of "docker run" and of the ssh that sshpass runs are those programs' own.
	return !bytes.Contains(command, []byte(" run ")) && !bytes.Contains(command, []byte(" ssh ")) &&
		slices.ContainsFunc(programs, func(program string) bool { return bytes.Contains(command, []byte(program)) })
}

// userPassword finds the password in curl's "user:password".
func (s *scanner) userPassword(v value) span {
	user, secret, _ := bytes.Cut(s.of(v.span), []byte(":"))
	if len(secret) == 0 || isPlaceholder(secret) || secret[0] == '/' || !s.isArgumentOf(v.span, "curl") && classesIn(secret)&^digit == 0 ||
		bytes.Equal(user, secret) && !s.isArgumentOf(v.span, "curl") || bytes.ContainsAny(user, "%+$") {
		return span{}
	}
	return span{v.to - len(secret), v.to}
}
