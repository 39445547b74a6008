import type { ImageType } from "../core/image-type.ts";

/** An image's longer side in pixels, from its header. A header that cannot be read gives 0. */
export function longerSide(bytes: Buffer, type: ImageType): number {
  try {
    return Math.max(...SIDES[type](bytes));
  } catch (error) {
    if (error instanceof RangeError) return 0;
    throw error;
  }
}

type Sides = readonly [number, number];

const SIDES: Readonly<Record<ImageType, (bytes: Buffer) => Sides>> = {
  "image/png": (bytes) =>
    bytes.toString("latin1", 12, 16) === "IHDR" ? [bytes.readUInt32BE(16), bytes.readUInt32BE(20)] : [0, 0],
  "image/gif": (bytes) => [bytes.readUInt16LE(6), bytes.readUInt16LE(8)],
  "image/jpeg": jpegSides,
  "image/webp": webpSides,
};

/** Walks the segments to the frame header: any marker from C0 to CF but those of the three tables among them. */
function jpegSides(bytes: Buffer): Sides {
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    if (marker >> 4 === 0xc && marker !== 0xc4 && marker !== 0xc8 && marker !== 0xcc)
      return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return [0, 0];
}

function webpSides(bytes: Buffer): Sides {
  const form = bytes.toString("latin1", 12, 16);
  if (form === "VP8X") return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (form === "VP8 ") return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  if (form !== "VP8L") return [0, 0];
  const bits = bytes.readUInt32LE(21);
  return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}
