/** A ticket's id starts with its key's number, so a run's title leads back to the ledger. */
export function ticketId(number: number, count: number, nonce: string): string {
  return `${number}-${count}-${nonce}`;
}

export function numberOfTicket(text: string): number | null {
  const digits = /(?:^|\s)(\d+)-\d+-[a-z0-9]+$/.exec(text)?.[1];
  return digits ? Number(digits) : null;
}
