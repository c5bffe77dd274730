export interface MenuLinkProps {
  title: string;
  href: string;
  icon: string;
  current: boolean;
}

export const MenuLink = ({ title, href, icon, current }: MenuLinkProps) => (
  <a href={href} aria-current={current ? "page" : undefined}>
    <svg viewBox="0 0 16 16" aria-hidden="true">
      <path d={icon} />
    </svg>
    {title}
  </a>
);
