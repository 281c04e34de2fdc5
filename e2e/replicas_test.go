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

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// TestOnPostgreSQL runs again the tests of what the store keeps.
func TestOnPostgreSQL(t *testing.T) {
	t.Parallel()
	for _, test := range []func(*testing.T){
		TestNightlySnapshotsKeepOnlyTheirOwnLatest, TestARunIsMissedSkippedOrPausedAndNeverMadeLate,
		TestARunPastItsCeilingSendsNothingAndSaysSo, TestStandingAccessOutlivesTheSessionUntilItIsRevoked,
		TestAMonthWorkedByHand, TestOldUseIsRolledUpAndThenDropped, TestTheTimelineTellsWhoChangedWhat,
		TestATeamSeesItsOwnWorkAndNobodyElseDoes,
		TestTenCopiesOfOneSubmitMakeOneJob, TestAnIdempotencyKeyBelongsToItsOwnerAndRequest,
		TestJobsOnOneResourceRunInOrderAcrossUsersAndModes,
		TestAStopThatWasNotConfirmedIsNotMade, TestCancel, TestRetry, TestATaskIsFollowedAcrossARestart,
		TestAJobOutlivesSignOutAndWaitsForAGoodToken,
		TestAJobThatSentNothingGivesUpItsPlaceAndExpires, TestJobsAreSeenOnlyByTheirOwnerAndAdmins,
		TestALostReplyIsProvedFromThePlatform,
		TestTheAuditLogTellsHowEachJobEnded, TestEveryExportIsInTheAuditLog, TestJobsAreFoundByAVMInABulkJobAndByAction,
		TestAPersonAnswersAnUnknownOutcome, TestARefusedConnectionIsTriedAgain,
		TestAWorkerThatLostItsLeaseStillRecordsItsReply,
		TestEventsArriveAndResume, TestAStreamEndsWithItsSessionOrItsToken, TestEachWayToSignIn,
		TestSessionsHaveAnIdleAndAnAbsoluteLimit, TestReplicasShareOneSlowRefresh,
		TestSignOutEndsWhatItCanAtTheProviderAndSparesJobs, TestANewSignInTakesOverJobsWhoseTokenWillNotLast,
		TestTheAuditLogSaysWhoDidWhatFromWhere, TestOldJobsAndAuditEntriesAreRemoved, TestEachUserHasLimits,
		TestBytesThatAreNotTextFindNothing,
		TestTheBellTellsOfWhatFailsOrNeedsAPerson, TestADeliveryIsRetriedGivenUpAndSentAgain,
		TestChannelsAreTheirOwnersAndAreLimited, TestASilentReceiverHoldsUpNoJobAndNoOtherChannel,
		TestADatabaseFromALaterReleaseIsRefused, TestABulkJobStopsAtAFailureAndRetriesWhatIsLeft,
		TestAChildThatFindsItsWorkDoneSucceeds,
		TestAJobRunsAtItsTimeAndHoldsNothingUntilThen, TestAMissedRunIsReportedAndNotMadeLate,
		TestJobsStoredByAnEarlierReleaseOpenAndFinish, TestAChildTakesItsPlaceWhenItsParentIsAccepted,
		TestTheSecondOfTwoBulkJobsHasTheLastWord,
		TestAnUnknownOutcomeHoldsABatchThatStopsAtAFailure, TestOnePersonSignedInTwoWaysHasOneShareOfSlots,
		TestAJobMayReplaceWhatAnEarlierOneSets,
		TestASearchOfALongHistoryFindsWhatAScanWould, TestManyStreamsOfOnePersonEachGetEveryEvent,
		TestProtectionStopsJobsThatWereAcceptedEarlier, TestProtectionHoldsInTheRecycleBinAndFollowsAMove,
		TestASecondPersonApprovesADelete, TestLiftingOrWeakeningAProtectionNeedsASecondPerson,
	} {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}

// replica starts another console on the world's database, and returns its address.
func replica(w *harness.World) string {
	started, err := app.Start(w.T.Context(), w.Config)
	expect.NoError(w.T, err)
	server := httptest.NewServer(started)
	w.T.Cleanup(func() {
		started.Drain()
		server.Close()
		expect.NoError(w.T, started.Close())
	})
	return server.URL
}

// noHeartbeat leaves a stream nothing but notifications to wake it.
func noHeartbeat(c *app.Config) { c.Heartbeat = time.Hour }

func TestOnPostgreSQLReplicasShareSignInsJobsAndEvents(t *testing.T) {
	w := harness.NewWorld(t, harness.WithConfig(noHeartbeat))
	anna := w.SignedIn(sim.Tenant)
	elsewhere := anna.At(replica(w))
	events, _ := elsewhere.Listen()

	var last harness.Job
	for i := range 10 {
		last = []*harness.Person{anna, elsewhere}[i%2].Submit(userAPI+w.VMPath("web-01")+"/rename",
			fmt.Sprintf(`{"name": "web-01", "description": "take %d"}`, i))
	}
	events.Until(func(e harness.Event) bool { return e.Job.ID == last.ID && succeeded(e) })
	for i, call := range w.Sim.Writes() {
		expect.Equal(t, "a write's place in the order", call.Params.Get("desc"), fmt.Sprint("take ", i))
	}
	expect.Equal(t, "writes", len(w.Writes()), 10)

	scheduled := anna.Submit(userAPI+w.VMPath("web-02")+"/reboot", runAt(soon))
	events.Until(func(e harness.Event) bool { return e.Job.ID == scheduled.ID && succeeded(e) })
	expect.Equal(t, "reboots", w.VM("web-02").Reboots, 1)

	elsewhere.PostForm("/logout", nil)
	anna.Get("/api/v1/jobs").Expect(http.StatusUnauthorized)
}

func TestOnPostgreSQLOneReplicaRefreshesAToken(t *testing.T) {
	var refreshes atomic.Int32
	w := harness.NewWorld(t, func(s *harness.Setup) {
		s.Proxy = func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "/jwt/refresh") {
					refreshes.Add(1)
					time.Sleep(200 * time.Millisecond) // a slow SSO, so that the replicas overlap
				}
				next.ServeHTTP(rw, r)
			})
		}
	})
	anna := w.SignedIn(sim.Tenant)
	people := []*harness.Person{anna, anna.At(replica(w)), anna.At(replica(w))}
	w.Sim.ExpireTokens()
	var asking sync.WaitGroup
	for _, p := range people {
		asking.Go(func() { expect.Equal(t, "status", p.Get(userAPI+"/vms").Status, http.StatusOK) })
	}
	asking.Wait()
	expect.Equal(t, "refreshes", refreshes.Load(), 1)
}

func TestReplicasMayStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	config := app.Defaults()
	config.Postgres, config.SecretKey = harness.NewPostgresDatabase(t), harness.SecretKey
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
	expect.Contains(t, "a start with another key", fmt.Sprint(err), "CONSOLE_SECRET_KEY")
}

func TestAJobAndAStreamOutliveTheDatabasesCrash(t *testing.T) {
	server := harness.OwnPostgres(t)
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) {
		c.Postgres, c.SecretKey, c.Heartbeat, c.Timing.Proof, c.Timing.Lease = server.NewDatabase(t), harness.SecretKey,
			time.Hour, expect.Patience, 5*time.Second
	}))
	w.ErrorsExpected = true
	anna := w.As(sim.Tenant)
	elsewhere := anna.At(replica(w))
	events, _ := elsewhere.Listen()
	release := w.Hold("compute/stop", true)
	resize := anna.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`)
	events.Until(func(e harness.Event) bool { return e.Name == "job" && e.Job.Steps[0].State == "sent" })

	expect.NoError(t, server.Crash())
	release()
	refused := anna.Post(userAPI+w.VMPath("web-02")+"/reboot", "{}").Expect(http.StatusServiceUnavailable)
	expect.Contains(t, "the refusal", refused.Body, "database does not answer")
	anna.Get("/readyz").Expect(http.StatusServiceUnavailable)
	expect.NoError(t, server.Start())

	events.Until(func(e harness.Event) bool { return e.Job.ID == resize.ID && succeeded(e) })
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/resize", "compute/start"})
}

func TestAFrozenDatabaseGives503AndThenRecovers(t *testing.T) {
	server := harness.OwnPostgres(t)
	w := harness.NewWorld(t, harness.WithConfig(func(c *app.Config) {
		c.Postgres, c.SecretKey, c.Timing.Proof = server.NewDatabase(t), harness.SecretKey, expect.Patience
	}))
	w.ErrorsExpected = true
	anna, script := w.SignedIn(sim.Tenant), w.As(sim.Tenant)
	events, _ := anna.Listen()
	release := w.Hold("compute/stop", true)
	resize := script.Submit(userAPI+w.VMPath("web-01")+"/resize", `{"cpu": 1}`)
	expect.Eventually(t, "the write", func() bool { return len(w.Writes()) == 1 })

	thaw := server.Freeze(t)
	release()
	frozen := time.Now()
	var asking sync.WaitGroup
	for range 8 { // more requests than connections
		for _, path := range []string{"/readyz", "/jobs", "/user/vms"} {
			asking.Go(func() { expect.Equal(t, path, anna.Get(path).Status, http.StatusServiceUnavailable) })
		}
	}
	asking.Wait()
	if took := time.Since(frozen); took > 12*time.Second {
		t.Errorf("the refusals took %s", took)
	}
	script.Post(userAPI+w.VMPath("web-02")+"/reboot", "{}").Expect(http.StatusServiceUnavailable)
	thaw()

	anna.AwaitReadiness(http.StatusOK)
	events.Until(func(e harness.Event) bool { return e.Job.ID == resize.ID && succeeded(e) })
	expect.Equal(t, "writes", w.Writes(), []string{"compute/stop", "compute/resize", "compute/start"})
}
