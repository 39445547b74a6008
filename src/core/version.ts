/** Kept equal to package.json's by a test. A literal survives a user's bundler; reading the file would not. */
export const VERSION = "0.1.0";
