import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findHome } from '../../../src/cluster/home.ts';
import { recipeId } from '../../../src/cluster/supplies/embedded/recipe.ts';
import { versionOf } from '../../../src/cluster/versions.ts';
import { quote } from '../../../src/util/quote.ts';
import { embeddedBuild, servedFiles } from './registry.ts';
import { fixtures, here, machineRoot } from './root.ts';
import { copyCheckout, userEnv } from './user.ts';

// qemu comes from the same root. From version 8 on, it translates a program once, and not again for each process.
const packages = `linux-image-amd64 systemd systemd-sysv udev dbus-user-session libpam-systemd kmod crun uidmap passt
  qemu-system-x86`.split(/\s+/);

/**
 * Boots Debian's kernel and systemd, which use cgroup v2 alone, under qemu's software emulation. The machine has no
 * network card. It runs `commands` as root, prints what they print, and powers off. Returns their exit status.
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
    await execa`cp -a ${built} ${root}/root/.cache/faultdrill/embedded/${recipeId(versionOf())}`;
    // Where this machine has the embedded supply's archives, the emulated one need not write them again.
    await execa({ reject: false })`cp -a ${findHome().cache}/images ${root}/root/.cache/faultdrill`;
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
    // To look inside a run, connect to the socket `shell`, such as with socat. A root shell is on the other side.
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
