import type { Offer } from './borrowed-credentials';
import { Recent } from '../system/recent';
import type { Loan } from '../walker/seats';
import type { Core } from '../core/core';
import type { Route } from './route';

const OFFERS_KEPT = 1000;
const OPT_IN =
  'Waymark does not use a gateway client\'s key unless you run "waymark config set gateway.borrowKey true".';
const BARRED = "The gateway client's credential is a subscription's or is not an API key, so Waymark never uses it.";

/** The model of each conversation that passed through the gateway, for walks with no seat. Keys stay in memory. */
export class Loans {
  private readonly offers = new Recent<Offer & { route: Route; project: string }>(OFFERS_KEPT);

  constructor(private readonly core: Core) {
    core.seats.borrowFrom((project, conversation) => this.find(project, conversation));
    core.machine.onCommit((changes) => {
      if (!changes.some(({ table }) => table === 'settings')) return;
      for (const offer of this.offers.values()) {
        if (offer.credential !== 'lent' || core.settings.get('gateway.borrowKey', offer.project)) continue;
        offer.credential = 'withheld';
        delete offer.endpoint.key;
      }
    });
  }

  offer(route: Route, project: string, conversation: string, offer: Offer): void {
    this.offers.set(`${project} ${conversation}`, { ...offer, route, project });
  }

  /** A key is let go when its gateway stops. */
  withdraw(route: Route): void {
    for (const [key, offer] of this.offers)
      if (offer.route === route && offer.credential === 'lent') this.offers.delete(key);
  }

  private find(project: string, conversation: string): Loan | undefined {
    const offer = this.offers.get(`${project} ${conversation}`);
    if (!offer) return undefined;
    const { endpoint, credential } = offer;
    const own = this.core.models.nameOf(endpoint);
    if (own !== undefined) return { name: own };
    if (credential === 'none' || credential === 'lent') return { endpoint };
    return { refused: credential === 'withheld' ? OPT_IN : BARRED };
  }
}
