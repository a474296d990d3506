/** Files that may be done and not yet printed. It bounds memory when one file, or the reader, is slow. */
const filesAhead = 64;

const [taken, printed] = [0, 1];

/** Deals out the positions of a list of files among threads, through memory that they share. */
export class Tickets {
  readonly shared: Int32Array;

  constructor(shared: Int32Array = new Int32Array(new SharedArrayBuffer(8))) {
    this.shared = shared;
  }

  get areTooFarAhead(): boolean {
    return Atomics.load(this.shared, taken) - Atomics.load(this.shared, printed) >= filesAhead;
  }

  take(): number {
    return Atomics.add(this.shared, taken, 1);
  }

  /** Blocks until there is room, so it is not for the thread that prints. */
  takeWhenFree(): number {
    for (;;) {
      const seen = Atomics.load(this.shared, printed);
      if (!this.areTooFarAhead) return this.take();
      Atomics.wait(this.shared, printed, seen);
    }
  }

  notePrinted(): void {
    Atomics.add(this.shared, printed, 1);
    Atomics.notify(this.shared, printed);
  }
}
