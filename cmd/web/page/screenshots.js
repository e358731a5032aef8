// What agents saw in their browsers.
import { path } from './api.js';
import { h } from './dom.js';
import { count } from './format.js';
import { card } from './parts.js';
import { state } from './state.js';

export function screenshots(run, story) {
  const shown = story.screenshots.filter(({ call }) => !state.group || call.task === state.group);
  const tile = ({ call, name, width, height }) => {
    const address = path`api/runs/${run.id}/screenshots/${name}`;
    const title = name.replace(/^\d+-\d+-|\.\w+$/g, '');
    return h('a', { key: name, href: address, target: '_blank' },
      h('img', { src: address, alt: '', width, height, loading: 'lazy' }),
      h('span', h('b', call.role), ` ${call.reviewer ?? call.task ?? ''} · ${title}`));
  };
  return shown.length > 0 && card('screenshots', 'Screenshots', count(shown.length, 'image'), h('div.shots', shown.map(tile)));
}
