package mask

import "testing"

func TestWithoutHomes(t *testing.T) {
	for _, c := range []struct{ own, text, want string }{
		{"/srv/me/", "cat /srv/me/a /srv/me /srv/media /x/srv/me", "cat ~/a ~ /srv/media /x/srv/me"},
		{"/", "cat /etc/hosts", "cat /etc/hosts"},
		{`D:\me`, `D:\me\a D:/me/b "D:\\me\\c"`, `~\a ~/b "~\\c"`},
		{"", "cd /home/a.b/shop && ls /Users/zoë, /root/x in /home/c.", "cd ~/shop && ls ~, ~/x in ~."},
		{"", `C:\Users\Ann Lee\shop c:/users/ann and /mnt/c/Users/ann/x /c/Users/ann`, `~\shop ~ and ~/x ~`},
		{"", `cc -I/home/a/inc file:///home/a/b "x\n/home/a"`, `cc -I~/inc file://~/b "x\n~"`},
		{"/home/a", "/home/a/home/page.tsx", "~/home/page.tsx"},
		{"", "src/home/index.ts ./home/x https://a.com/home/b /rootfs", "src/home/index.ts ./home/x https://a.com/home/b /rootfs"},
	} {
		if got := WithoutHomes(c.text, c.own); got != c.want {
			t.Errorf("with the home %q, %q became %q, want %q", c.own, c.text, got, c.want)
		}
	}
}
