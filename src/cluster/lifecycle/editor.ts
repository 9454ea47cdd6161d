// The public node image has no editor and no pager, so faultdrill installs vi and less from a static BusyBox.
import { nextStepOf, summaryOf } from '../../util/problem.ts';
import type { Progress } from '../../util/progress.ts';
import { fetchImages } from '../images/images.ts';
import type { Image } from '../tools.ts';
import { type RunningNodes, withArchive } from './load-images.ts';

const install = `
  mkdir -p /usr/local/lib/busybox && cd /usr/local/lib/busybox
  tar -xf - --no-same-owner
  ./busybox true
  for name in vi less; do command -v $name || ln -s $PWD/busybox /usr/local/bin/$name; done`;

/** A failure does not stop the drill, because every drill can be solved with sed and cat. */
const noteFailure = (progress: Progress) => (error: unknown) =>
  void progress.note(`The node will have no vi or less command. ${summaryOf(error)} ${nextStepOf(error)}`);

/** Returns the editor's image, or undefined if it could not be pulled. */
export async function fetchEditor(editor: Image | undefined, progress: Progress): Promise<Image | undefined> {
  return editor && fetchImages([editor]).then(() => editor, noteFailure(progress));
}

export async function installEditor(
  target: RunningNodes,
  editor: Image | undefined,
  progress: Progress,
): Promise<void> {
  const next = 'FAULTDRILL_EDITOR_IMAGE must name an image with a statically linked /bin/busybox.';
  const use = (inputFile: string) => Promise.all(target.nodes.map(({ run }) => run(install, { inputFile, next })));
  if (editor) await withArchive(target, editor, progress, use).catch(noteFailure(progress));
}
