package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"decort-console/internal/sim"
)

const (
	idleTabs = 10
	// A page counts as idle after a minute, and reads all of itself once more a minute later.
	idleSettles = 135 * time.Second
	// idleWatched is one whole round of an idle page, which reads all of itself every ten minutes.
	idleWatched = 10 * time.Minute
)

// measureIdle leaves pages open in Chromium, in real time. Each page has a tenant and a browser of its own.
func measureIdle(r *rig) {
	console, err := url.Parse(r.url)
	check(err)
	// A browser gives one host six connections unless it speaks HTTP/2, and each visible tab holds a stream.
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(console))
	front.EnableHTTP2 = true
	front.StartTLS()
	defer front.Close()

	var vm int
	r.sim.With(func(c *sim.Cloud) { vm = c.VM("web-01").ID })
	pages := []struct {
		what, path, login string
		user              *user
	}{
		{what: "a VM's page", path: fmt.Sprint("/user/vms/", vm), login: sim.Tenant},
		{what: "the list of VMs", path: "/user/vms", login: sim.Neighbour},
	}
	for i, page := range pages {
		u := &user{rig: r, token: r.sim.Token(page.login)}
		u.signIn()
		pages[i].user = u
		defer openTabs(front.URL+page.path, u.client.Jar.Cookies(console))()
	}
	time.Sleep(idleSettles)
	began := time.Now()
	time.Sleep(idleWatched)
	for _, page := range pages {
		hourly := len(page.user.callsSince(began)) * int(time.Hour/idleWatched)
		report("Controller calls in an idle hour, ten visible tabs of "+page.what, strconv.Itoa(hourly), "300",
			hourly > 0 && hourly <= 300)
	}
}

func openTabs(address string, cookies []*http.Cookie) (closeBrowser func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.IgnoreCertErrors,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	first, _ := chromedp.NewContext(allocator)
	for _, cookie := range cookies {
		_, err := chromedp.Call(first, network.SetCookie,
			network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: address, Path: "/"})
		check(err)
	}
	for range idleTabs {
		tab, _ := chromedp.NewContext(first)
		_, err := chromedp.Call(tab, emulation.SetFocusEmulationEnabled,
			emulation.SetFocusEmulationEnabledParams{Enabled: true})
		check(err)
		check(chromedp.Do(tab, chromedp.Navigate(address)))
		const polls = `!document.hidden && !!document.querySelector("#live[data-poll]")`
		live, err := chromedp.Run(tab, chromedp.Evaluate[bool](polls))
		check(err)
		if !live {
			log.Panicf("%s is not a visible page that polls", address)
		}
	}
	return closeBrowser
}
