import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, extname, join } from 'node:path';
import { chromium } from 'playwright-core';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

export const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

export function launch() {
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('the browser tests need Chromium on PATH, or its path in CHROMIUM');
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath, args });
}

/** A plain static host, with the site in a folder of its own. `read` gives a file's content, or undefined. */
export async function serve(read, headers = {}) {
  const server = createServer(({ url }, response) => {
    const name = url.startsWith('/site/') ? url.slice('/site/'.length) || 'index.html' : undefined;
    const content = name && read(name);
    response.writeHead(content ? 200 : 404, { 'Content-Type': TYPES[extname(name ?? '')] ?? 'text/plain', ...headers });
    response.end(content);
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  return { url: `http://127.0.0.1:${server.address().port}/site/`, close: () => server.close().closeAllConnections() };
}

export function builtPlayground(name) {
  const path = join('playground/dist', name);
  return existsSync(path) ? readFileSync(path) : undefined;
}
