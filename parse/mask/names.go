package mask

import "bytes"

// A secrecy is what a name says about the value that it is given.
type secrecy uint8

const (
	public secrecy = iota
	// doubtful names, such as cache_key or token_id, have a secret only if the value looks random.
	doubtful
	// token names have a secret that a program made.
	token
	// password names have a secret that a person chose, which can be any word.
	password
)

// secrecyOf judges a name such as DB_PASSWORD, apiKey or --auth-token, mainly by its last word.
func secrecyOf(name []byte) secrecy {
	rest, last := cutLastWord(name)
	_, before := cutLastWord(rest)
	isVariable := len(rest) > 0 && classesIn(name)&lower == 0
	switch {
	case isOneOf(before, "max", "min", "per"):
		return public
	case endsWith(last, "password"), endsWith(last, "passwd"), endsWith(last, "passphrase"),
		isOneOf(last, "pass", "pwd", "pw") && isVariable, isOneOf(last, "pgpass", "sshpass"):
		return password
	case endsWith(last, "secret"), endsWith(last, "token"), endsWith(last, "apikey"), isOneOf(last, "credential", "credentials", "pwd"),
		isOneOf(last, "accesskey", "secretkey", "privatekey", "authkey"), isOneOf(last, "pat", "auth") && isVariable:
		return token
	case isOneOf(last, "authorization") && (len(before) == 0 || isOneOf(before, "proxy", "http", "x")):
		return token
	case isOneOf(last, "key"):
		return secrecyOfKey(before, isVariable)
	case isOneOf(last, "auth", "authorization", "pass", "sig", "signature", "bearer"):
		return doubtful
	case isOneOf(last, "id", "file", "path", "dir", "url", "uri", "name", "sha", "hash"):
		return public
	}
	// The telling word may come earlier, as in SECRET_KEY_BASE or GITHUB_TOKEN_2.
	for ; len(rest) > 0; rest, _ = cutLastWord(rest) {
		if _, word := cutLastWord(rest); isOneOf(word, "password", "secret", "token", "apikey", "key") {
			return doubtful
		}
	}
	return public
}

// secrecyOfKey judges a name that ends in "key" by the word before that.
func secrecyOfKey(kind []byte, isVariable bool) secrecy {
	switch {
	case isOneOf(kind, "public", "pub", "publishable", "cache", "primary", "foreign", "sort", "partition", "idempotency", "issue", "project"):
		return public
	case isVariable, isOneOf(kind, "api", "access", "secret", "private", "auth", "account", "master", "signing", "encryption", "license", "subscription"):
		return token
	default:
		return doubtful
	}
}

// isSettingName tells a header such as X-Api-Key and a variable such as API_KEY from a word of a
// sentence or a name in code.
func isSettingName(name []byte) bool {
	return bytes.IndexByte(name, '-') > 0 || classesIn(name)&(lower|joiner) == joiner
}

// cutLastWord splits a name before its last word. Words are parted by - or _, or begin with a capital.
func cutLastWord(name []byte) (rest, word []byte) {
	for len(name) > 0 && classes[name[len(name)-1]] == joiner {
		name = name[:len(name)-1]
	}
	start := len(name)
	for start > 0 && classes[name[start-1]] != joiner {
		if start--; start > 0 && classes[name[start]] == upper && classes[name[start-1]] == lower {
			break
		}
	}
	return name[:start], name[start:]
}

// mayNameSecret is a quick test by the last three letters, which spares most words of a sentence
// the full one.
func mayNameSecret(word []byte) bool {
	if len(word) < 3 {
		return false
	}
	end := word[len(word)-3:]
	switch [3]byte{end[0] | 0x20, end[1] | 0x20, end[2] | 0x20} {
	case [3]byte{'o', 'r', 'd'}, [3]byte{'s', 'w', 'd'}, [3]byte{'a', 's', 'e'}, [3]byte{'r', 'e', 't'},
		[3]byte{'k', 'e', 'n'}, [3]byte{'k', 'e', 'y'}, [3]byte{'r', 'e', 'r'}:
		return true
	}
	return false
}
