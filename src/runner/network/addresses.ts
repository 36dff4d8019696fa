/** The addresses that no host may lead to. Private ranges are not among them: company registries live there. */

import { BlockList, isIP } from "node:net";

type Range = readonly [first: string, bits: number];

const IPV4: readonly Range[] = [
  // The runner itself.
  ["0.0.0.0", 8],
  ["127.0.0.0", 8],
  // Link-local, where most clouds serve their metadata, and then where Azure, Alibaba and Oracle do.
  ["169.254.0.0", 16],
  ["168.63.129.16", 32],
  ["100.100.100.200", 32],
  ["192.0.0.0", 24],
  // Multicast, reserved and broadcast.
  ["224.0.0.0", 3],
];

const IPV6: readonly Range[] = [
  // The runner itself, and the obsolete way to wrap an IPv4 address.
  ["::", 96],
  ["fe80::", 10],
  ["ff00::", 8],
  // The metadata of AWS and of Google Cloud.
  ["fd00:ec2::", 32],
  ["fd20:ce::", 32],
  // Teredo and a network's own NAT64 wrap an IPv4 address at no fixed place, or inverted.
  ["2001::", 32],
  ["64:ff9b:1::", 48],
];

/** An IPv4 range as IPv6 wraps it: mapped, translated, behind NAT64 and in 6to4. */
function wrappersOf([first, bits]: Range): Range[] {
  const groups = Buffer.from(first.split(".").map(Number)).toString("hex").replace(/^.{4}/, "$&:");
  return [
    ...["::ffff:", "::ffff:0:", "64:ff9b::"].map((prefix): Range => [prefix + groups, 96 + bits]),
    [`2002:${groups}::`, 16 + bits],
  ];
}

const FORBIDDEN = new BlockList();
for (const range of IPV4) FORBIDDEN.addSubnet(...range, "ipv4");
for (const range of [...IPV6, ...IPV4.flatMap(wrappersOf)]) FORBIDDEN.addSubnet(...range, "ipv6");

/** Text that is no address is forbidden too, and so is an address with a zone. */
export function isForbidden(address: string): boolean {
  const family = isIP(address);
  return family === 0 || address.includes("%") || FORBIDDEN.check(address, family === 4 ? "ipv4" : "ipv6");
}
