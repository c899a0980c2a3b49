/** A set that can be gone through, and that keeps none of its members alive. */
export class WeakCollection<Member extends object> {
  private readonly references = new Set<WeakRef<Member>>();
  private readonly byMember = new WeakMap<Member, WeakRef<Member>>();
  private readonly collected = new FinalizationRegistry<WeakRef<Member>>((own) => this.references.delete(own));

  add(member: Member): void {
    let reference = this.byMember.get(member);
    if (!reference) {
      reference = new WeakRef(member);
      this.byMember.set(member, reference);
      this.collected.register(member, reference);
    }
    this.references.add(reference);
  }

  delete(member: Member): void {
    const reference = this.byMember.get(member);
    if (reference) this.references.delete(reference);
  }

  get members(): Member[] {
    return [...this.references].flatMap((reference) => reference.deref() ?? []);
  }
}
