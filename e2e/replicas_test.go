package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// onPostgres starts the name of every test whose world keeps its data in PostgreSQL.
const onPostgres = "TestOnPostgreSQL"

// TestOnPostgreSQL runs again the tests of what the store keeps.
func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	for _, test := range []func(*testing.T){
		TestTenCopiesOfOneSubmitMakeOneJob, TestAnIdempotencyKeyBelongsToItsOwnerAndRequest, TestJobsOnOneResourceRunInOrderAcrossUsersAndModes,
		TestAStopThatWasNotConfirmedIsNotMade, TestCancel, TestRetry, TestATaskIsFollowedAcrossARestart, TestAJobOutlivesSignOutAndWaitsForAGoodToken,
		TestAJobThatSentNothingGivesUpItsPlaceAndExpires, TestJobsAreSeenOnlyByTheirOwnerAndAdmins, TestALostReplyIsProvedFromThePlatform,
		TestAPersonAnswersAnUnknownOutcome, TestARefusedConnectionIsTriedAgain, TestAWorkerThatLostItsLeaseStillRecordsItsReply,
		TestEventsArriveAndResume, TestAStreamEndsWithItsSessionOrItsToken, TestEachWayToSignIn, TestSessionsHaveAnIdleAndAnAbsoluteLimit,
		TestTheAuditLogSaysWhoDidWhatFromWhere, TestOldJobsAndAuditEntriesAreRemoved, TestEachUserHasLimits, TestBytesThatAreNotTextFindNothing,
		TestADatabaseFromALaterReleaseIsRefused, TestABulkJobStopsAtAFailureAndRetriesWhatIsLeft, TestAChildThatFindsItsWorkDoneSucceeds,
		TestAJobRunsAtItsTimeAndHoldsNothingUntilThen, TestAMissedRunIsReportedAndNotMadeLate,
		TestJobsStoredByAnEarlierReleaseOpenAndFinish, TestAChildTakesItsPlaceWhenItsParentIsAccepted, TestTheSecondOfTwoBulkJobsHasTheLastWord,
		TestAnUnknownOutcomeHoldsABatchThatStopsAtAFailure, TestOnePersonSignedInTwoWaysHasOneShareOfSlots, TestAJobMayReplaceWhatAnEarlierOneSets,
		TestASearchOfALongHistoryFindsWhatAScanWould, TestManyStreamsOfOnePersonEachGetEveryEvent,
	} {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}

// replica starts another console on the world's database, and returns its address.
func (w *world) replica() string {
	started, err := app.Start(w.t.Context(), w.config)
	must(w.t, err)
	server := httptest.NewServer(started)
	w.t.Cleanup(func() {
		started.Drain()
		server.Close()
		must(w.t, started.Close())
	})
	return server.URL
}

// at is the same person, with the same cookies, at another replica.
func (p *person) at(address string) *person {
	other := *p
	other.url = address
	return &other
}

// noHeartbeat leaves a stream nothing but notifications to wake it.
func noHeartbeat(c *app.Config) { c.Heartbeat = time.Hour }

func TestOnPostgreSQLReplicasShareSignInsJobsAndEvents(t *testing.T) {
	w := newWorld(t, console(noHeartbeat))
	anna := w.signedIn(sim.Tenant)
	elsewhere := anna.at(w.replica())
	events, _ := elsewhere.listen()

	var last job
	for i := range 10 {
		last = []*person{anna, elsewhere}[i%2].submit(userAPI+w.vmPath("web-01")+"/rename", fmt.Sprintf(`{"name": "web-01", "description": "take %d"}`, i))
	}
	events.until(func(e event) bool { return e.job.ID == last.ID && succeeded(e) })
	for i, call := range w.sim.Writes() {
		equal(t, "a write's place in the order", call.Params.Get("desc"), fmt.Sprint("take ", i))
	}
	equal(t, "writes", len(w.writes()), 10)

	scheduled := anna.submit(userAPI+w.vmPath("web-02")+"/reboot", runAt(soon))
	events.until(func(e event) bool { return e.job.ID == scheduled.ID && succeeded(e) })
	equal(t, "reboots", w.vm("web-02").Reboots, 1)

	elsewhere.postForm("/logout", nil)
	anna.get("/api/v1/jobs").expect(http.StatusUnauthorized)
}

func TestOnPostgreSQLOneReplicaRefreshesAToken(t *testing.T) {
	var refreshes atomic.Int32
	w := newWorld(t, func(s *setup) {
		s.proxy = func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "/jwt/refresh") {
					refreshes.Add(1)
					time.Sleep(200 * time.Millisecond) // a slow SSO, so that the replicas overlap
				}
				next.ServeHTTP(rw, r)
			})
		}
	})
	anna := w.signedIn(sim.Tenant)
	people := []*person{anna, anna.at(w.replica()), anna.at(w.replica())}
	w.sim.ExpireTokens()
	var asking sync.WaitGroup
	for _, p := range people {
		asking.Go(func() { equal(t, "status", p.get(userAPI+"/vms").status, http.StatusOK) })
	}
	asking.Wait()
	equal(t, "refreshes", refreshes.Load(), 1)
}

func TestReplicasMayStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	config := app.Defaults()
	config.Postgres, config.SecretKey = newPostgresDatabase(t), testKey
	var starting sync.WaitGroup
	for range 6 {
		starting.Go(func() {
			started, err := app.Start(t.Context(), config)
			if err == nil {
				err = started.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	config.SecretKey = "a key that the others do not have"
	_, err := app.Start(t.Context(), config)
	contains(t, "a start with another key", fmt.Sprint(err), "CONSOLE_SECRET_KEY")
}

func TestAJobAndAStreamOutliveTheDatabasesCrash(t *testing.T) {
	server := ownPostgres(t)
	w := newWorld(t, console(func(c *app.Config) {
		c.Postgres, c.SecretKey, c.Heartbeat, c.Timing.Proof, c.Timing.Lease = server.newDatabase(t), testKey, time.Hour, patience, 5*time.Second
	}))
	w.errorsExpected = true
	anna := w.as(sim.Tenant)
	elsewhere := anna.at(w.replica())
	events, _ := elsewhere.listen()
	release := w.hold("compute/stop", true)
	resize := anna.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`)
	events.until(func(e event) bool { return e.name == "job" && e.job.Steps[0].State == "sent" })

	must(t, server.crash())
	release()
	refused := anna.post(userAPI+w.vmPath("web-02")+"/reboot", "{}").expect(http.StatusServiceUnavailable)
	contains(t, "the refusal", refused.body, "database does not answer")
	anna.get("/readyz").expect(http.StatusServiceUnavailable)
	must(t, server.start())

	events.until(func(e event) bool { return e.job.ID == resize.ID && succeeded(e) })
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/resize", "compute/start"})
}

func TestAFrozenDatabaseGives503AndThenRecovers(t *testing.T) {
	server := ownPostgres(t)
	w := newWorld(t, console(func(c *app.Config) {
		c.Postgres, c.SecretKey, c.Timing.Proof = server.newDatabase(t), testKey, patience
	}))
	w.errorsExpected = true
	anna, script := w.signedIn(sim.Tenant), w.as(sim.Tenant)
	events, _ := anna.listen()
	release := w.hold("compute/stop", true)
	resize := script.submit(userAPI+w.vmPath("web-01")+"/resize", `{"cpu": 1}`)
	eventually(t, "the write", func() bool { return len(w.writes()) == 1 })

	thaw := server.freeze(t)
	release()
	frozen := time.Now()
	var asking sync.WaitGroup
	for range 8 { // more requests than connections
		for _, path := range []string{"/readyz", "/jobs", "/user/vms"} {
			asking.Go(func() { equal(t, path, anna.get(path).status, http.StatusServiceUnavailable) })
		}
	}
	asking.Wait()
	if took := time.Since(frozen); took > 12*time.Second {
		t.Errorf("the refusals took %s", took)
	}
	script.post(userAPI+w.vmPath("web-02")+"/reboot", "{}").expect(http.StatusServiceUnavailable)
	thaw()

	anna.awaitReadiness(http.StatusOK)
	events.until(func(e event) bool { return e.job.ID == resize.ID && succeeded(e) })
	equal(t, "writes", w.writes(), []string{"compute/stop", "compute/resize", "compute/start"})
}
