import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findHome } from '../../../src/cluster/home.ts';
import { buildPrograms } from '../../../src/cluster/supplies/embedded/programs.ts';
import { silent } from '../../../src/util/progress.ts';
import { quote } from '../../../src/util/quote.ts';
import { embeddedBuild, servedFiles } from './registry.ts';
import { fixtures, here, machineRoot } from './root.ts';
import { copyCheckout, userEnv } from './user.ts';

// qemu is installed in the same root. Since version 8, it translates a program once instead of once per process.
const packages = `linux-image-amd64 systemd systemd-sysv udev dbus-user-session libpam-systemd kmod crun uidmap passt
  qemu-system-x86`.split(/\s+/);

/**
 * Boots Debian with only cgroup v2, under qemu's software emulation and with no network card. The machine runs
 * `commands` as root, prints their output, and powers off. Returns their exit status.
 */
export async function runInVirtualMachine(commands, env, minutes) {
  const [base, built] = await Promise.all([machineRoot(packages), embeddedBuild()]);
  const { folder, digests } = await servedFiles(base);
  const scratch = mkdtempSync(join(fixtures, 'vm-'));
  const [root, disk] = [join(scratch, 'root'), join(scratch, 'disk.img')];
  try {
    await execa`cp -a ${base} ${root}`;
    await execa`cp -al ${folder}/. ${root}/srv`;
    mkdirSync(join(root, 'root/.cache/faultdrill/embedded'), { recursive: true });
    await execa`cp -a ${built} ${await buildPrograms(findHome(), silent)} ${root}/root/.cache/faultdrill/embedded`;
    await copyCheckout(join(root, 'opt/faultdrill'));
    cpSync(join(here, 'vm'), root, { recursive: true });
    const exports = Object.entries({ ...userEnv(digests), ...env }).map(
      ([name, value]) => `export ${name}=${quote(value)}\n`,
    );
    writeFileSync(join(root, 'etc/test/env'), exports.join(''));
    writeFileSync(join(root, 'etc/test/commands'), commands);
    await execa`chroot ${root} sh -e /etc/test/prepare`;
    await execa`mkfs.ext4 -q -d ${root} ${disk} 30G`;
    renameSync(disk, join(root, 'disk.img'));

    const flags = `-accel tcg,thread=multi,tb-size=2048 -cpu Nehalem -smp 2 -m 6G -nic none -display none -no-reboot
      -kernel /vmlinuz -initrd /initrd.img -drive file=/disk.img,format=raw,if=virtio,cache=unsafe
      -serial stdio -serial file:/status -serial unix:/shell,server,nowait`;
    // To debug a run, connect to the socket `shell`, for example with socat. It leads to a root shell.
    const kernelArgs =
      'root=/dev/vda rw console=ttyS0 quiet mitigations=off panic=-1 systemd.show_status=0 systemd.debug_shell=ttyS2';
    await execa('chroot', [root, 'qemu-system-x86_64', ...flags.split(/\s+/), '-append', kernelArgs], {
      stdio: ['ignore', 'inherit', 'inherit'],
      timeout: minutes * 60_000,
    });
    return Number.parseInt(readFileSync(join(root, 'status'), 'utf8'), 10);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
