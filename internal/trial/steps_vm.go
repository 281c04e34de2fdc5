package trial

import (
	"context"
	"crypto/ed25519"
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"decort-console/internal/decort"
	"decort-console/internal/job"
)

const cloudInit = "#cloud-config\nfinal_message: The trial's VM is up\n"

// publicKey has no private half that outlives the call, so it lets nobody in.
func publicKey() (string, error) {
	public, _, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	key, err := ssh.NewPublicKey(public)
	if err != nil {
		return "", err
	}
	return string(ssh.MarshalAuthorizedKey(key)), nil
}

func (t *Trial) createVM(ctx context.Context) error {
	key, err := publicKey()
	if err != nil {
		return err
	}
	j, err := t.create(ctx, t.vm, decort.FindVM(t.groupID(), t.vm.name), t.vm.creation(t.withPolicy(input(
		"group", t.groupID().String(), "image", t.image.Key(), "description", description,
		"cpu", strconv.Itoa(smallCPU), "ram", strconv.Itoa(smallRAM), "ssh_keys", key, "cloud_init", cloudInit,
		"network", "custom", "nics.0.vins", t.network.id.String()))))
	return t.judgePolicy(j, err)
}

// vmThatIs reads the VM, and skips the step if an earlier one has left it in another state.
func (t *Trial) vmThatIs(ctx context.Context, power decort.TechStatus) (decort.VM, error) {
	vm, err := t.client.VM(ctx, t.vm.id)
	if err == nil && vm.TechStatus != power {
		err = skip("the VM is not " + strings.ToLower(string(power)))
	}
	return vm, err
}

func (t *Trial) resize(ctx context.Context, cpu, ram int) (*job.Job, error) {
	return t.job(ctx, t.vm, "resize", "cpu", strconv.Itoa(cpu), "ram", strconv.Itoa(ram))
}

func (t *Trial) growVM(ctx context.Context) error {
	j, err := t.resize(ctx, largeCPU, largeRAM)
	if err != nil || !slices.ContainsFunc(j.Steps, func(s job.Step) bool { return s.Reply.Deferred }) {
		return err
	}
	vm, err := t.client.VM(ctx, t.vm.id)
	if err != nil {
		return err
	}
	t.report.judge(deferredSize, vm.RAM == largeRAM, "after a 202 for %d MB, the VM shows %d MB", largeRAM, vm.RAM)
	return nil
}

// probeMemory asks for another amount of memory, whatever the VM's state and the quota.
func (t *Trial) probeMemory(ctx context.Context, vm decort.VM, ram int) (answer, error) {
	size := decort.VMSize{RAM: ram}
	return t.probe(ctx, decort.ResizeVM(vm, vm, size), decort.VMSized(vm.ID, size))
}

func (t *Trial) probeLessMemory(ctx context.Context) error {
	vm, err := t.vmThatIs(ctx, decort.Started)
	if err != nil {
		return err
	}
	if !t.image.HotResize || vm.RAM != largeRAM {
		return skip("the VM did not grow while it ran")
	}
	a, err := t.probeMemory(ctx, vm, (smallRAM+largeRAM)/2)
	if err == nil {
		t.report.judgeAnswer(lessMemory, a.refused(), a)
	}
	return err
}

func (t *Trial) shrinkVM(ctx context.Context) error {
	_, err := t.resize(ctx, smallCPU, smallRAM)
	return err
}

func (t *Trial) addDisk(ctx context.Context) error {
	_, err := t.create(ctx, t.disk, decort.FindDisk(t.account.ID, t.disk.name), t.vm.request("add-disk",
		t.withPolicy(input("name", t.disk.name, "size", strconv.Itoa(dataDiskGB), "description", description))))
	return err
}

func (t *Trial) probeDetach(ctx context.Context) error {
	if _, err := t.vmThatIs(ctx, decort.Started); err != nil {
		return err
	}
	a, err := t.probe(ctx, decort.DetachDisk(t.vm.id, t.disk.id), decort.VMLacksDisk(t.vm.id, t.disk.id))
	if err != nil {
		return err
	}
	t.report.judgeAnswer(diskDetach, a.took, a)
	if !a.took {
		return nil
	}
	return t.act(ctx, t.vm, "attach-disk", "disk", t.disk.id.String())
}

func (t *Trial) snapshot(ctx context.Context) error {
	for _, action := range []string{"snapshot", "rollback", "delete-snapshot"} {
		if err := t.act(ctx, t.vm, action, "label", t.name); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trial) stopVM(ctx context.Context) error  { return t.act(ctx, t.vm, "stop") }
func (t *Trial) startVM(ctx context.Context) error { return t.act(ctx, t.vm, "start") }

func (t *Trial) deleteAndRestore(ctx context.Context) error {
	before, err := t.client.VM(ctx, t.vm.id)
	if err != nil {
		return err
	}
	if err := t.act(ctx, t.vm, "delete", "permanently", "false"); err != nil {
		return err
	}
	t.vm.ready = false
	useErr := t.readDeletedUse(ctx)
	if errors.Is(useErr, errInterrupted) {
		return useErr
	}
	var fields []string
	if before.TechStatus == decort.Started {
		fields = append(fields, "start", "true")
	}
	if err := t.act(ctx, t.vm, "restore", fields...); err != nil {
		return err
	}
	t.vm.ready = true
	after, err := t.client.VM(ctx, t.vm.id)
	if err != nil {
		return err
	}
	if len(after.Disks) != len(before.Disks) || after.TechStatus != before.TechStatus {
		return fail("the restored VM has other disks or another power state than before")
	}
	return useErr
}

// destroyVM leaves the VM's forward alone, to see what the platform does with it.
func (t *Trial) destroyVM(ctx context.Context) error {
	vm, err := t.vmThatIs(ctx, decort.Started)
	if err != nil {
		return err
	}
	t.noteBootDisk(vm)
	_, forwarded, err := t.forward(ctx)
	if err != nil {
		return err
	}
	a, err := t.probe(ctx, decort.DeleteVM(vm.ID, true, true), decort.VMStatus(vm.ID, decort.Removed(true)...))
	if err != nil {
		return err
	}
	t.report.judgeAnswer(runningDelete, a.refused(), a)
	t.vm.ready = false
	if !a.took {
		if err := t.act(ctx, t.vm, "delete", "permanently", "true", "tidy", "false"); err != nil {
			return err
		}
	}
	t.vm.asked = false
	if !forwarded {
		return nil
	}
	return t.judgeForwardOfDestroyed(ctx)
}

func (t *Trial) noteBootDisk(vm decort.VM) {
	if disk, ok := vm.BootDisk(); ok {
		t.bootDisk.adopt(disk.Object)
	}
}
