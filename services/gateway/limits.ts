/** The limits of the gateway, each with its reason. A unit ends the name. */
export const limits = {
  /** One request, after any decompression. */
  requestEvents: 10_000,
} as const;
